"""The raw layers of `include=raw`: a page's tags as found, and warnings about them."""

from collections.abc import Iterator
from typing import Any

from fetcher.extraction import raw_bounds
from fetcher.extraction.document.evidence import Attributes, Evidence, value_of
from fetcher.extraction.fields import links

_OPEN_GRAPH = ("og:", "article:", "book:", "profile:", "music:", "video:", "product:", "fb:")
_STRUCTURED = ("og:image", "og:video", "og:audio")
_MICRODATA = "headline name description author datepublished datemodified image".split()
_LINK_ATTRIBUTES = ("rel", "href", "type", "sizes", "title")


def empty_layers() -> dict[str, Any]:
    lists: dict[str, Any] = {"icons": [], "feeds": [], "json_ld": [], "oembed": None}
    return {"open_graph": {}, "twitter": {}, "html": {}, "microdata": {}} | lists


def layers_of(page: Evidence) -> dict[str, Any]:
    found = empty_layers()
    if page.title is not None:
        found["html"]["title"] = [page.title]
    for name, contents in page.meta.items():
        found[_layer_of(name)].setdefault(name, []).extend(contents)
    found["open_graph"] |= _aligned_properties(page)
    found["icons"] = [_link(link) for link in page.linked("icon")]
    found["feeds"] = [_link(link) for link in links.feed_links(page)]
    found["json_ld"] = page.blocks
    found["microdata"] = {
        name: [" ".join(value_of(element)[:1000].split()) for element in elements[:5]]
        for name in _MICRODATA
        if (elements := page.microdata.get(name))
    }
    return raw_bounds.bounded(found)


def faults_of(page: Evidence) -> Iterator[str]:
    for name in ("og:title", "og:description", "og:image"):
        values = [value.strip() for value in page.metas(name)]
        if not values:
            yield f"There is no {name} tag."
        elif not all(values):
            yield f"An {name} tag is empty."
        elif name != "og:image" and len(set(values)) > 1:
            yield f"There are several {name} tags, and they differ."
        elif name == "og:image" and not values[0].lower().startswith(("http://", "https://")):
            yield "The og:image is not an absolute http(s) address."


def _layer_of(name: str) -> str:
    if name.startswith(_OPEN_GRAPH):
        return "open_graph"
    return "twitter" if name.startswith("twitter:") else "html"


def _aligned_properties(page: Evidence) -> dict[str, list[str | None]]:
    """With several images, the nth og:image:width is that of the nth image, or null."""
    aligned: dict[str, list[str | None]] = {}
    for root in _STRUCTURED:
        if not 1 < (total := len(page.metas(root))) <= 50:
            continue
        seen = 0
        for name, content in page.meta_tags:
            seen += name == root
            if name.startswith(f"{root}:"):
                values = aligned.setdefault(name, [None] * total)
                if values[max(seen - 1, 0)] is None:
                    values[max(seen - 1, 0)] = content
                else:
                    values.append(content)
    return aligned


def _link(attributes: Attributes) -> dict[str, str]:
    return {name: value for name in _LINK_ATTRIBUTES if (value := attributes.get(name))}
