"""The candidates for the card's image, best first."""

import re
from collections.abc import Iterator

from fetcher.extraction.document.evidence import Attributes, Evidence, value_of
from fetcher.extraction.document.regions import ancestors
from fetcher.extraction.fields.rules import Rule, json_ld, matches, meta, microdata
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.page import MAX_IMAGE_CANDIDATES, MAX_TITLE, ImageCandidate
from fetcher.extraction.text import repaired

RULES: tuple[Rule, ...] = (
    meta("og:image", "og:image:secure_url", "og:image:url"),
    meta("twitter:image", "twitter:image:src"),
    json_ld("image", "url"),
    json_ld("thumbnailUrl", "url"),
    ("link:image_src", lambda page: (link.get("href") for link in page.linked("image_src"))),
    microdata("thumbnailurl"),
    ("microdata", lambda page: _marked(page)),
    meta("thumbnail", "sailthru.image.full", "parsely-image-url"),
)

_IMAGES = Query("img amp-img video")
# Lazy loaders keep the real address in an attribute of their own, and a placeholder in `src`.
_SOURCES = (
    "data-src data-lazy-src data-original data-original-src data-lazy data-lazyload data-echo "
    "data-actualsrc data-cfsrc src"
).split()
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set", "srcset")
_SVG = re.compile(r"\.svgz?(?:$|\?)", re.IGNORECASE)
_SOURCE_SET = re.compile(r"(?:^|[\s,])([^\s,]\S{0,2000}+)\s+(\d{1,5})(?:\.\d+)?[wx]")
_UNUSABLE = re.compile(r"/(?:undefined|null|none)$", re.IGNORECASE)
_NO_PICTURE = re.compile(
    r"pixel\b|spacer|blank\.|transparent\.|tracking|beacon|counter|spinner|loading\.|loader|"
    r"placeholder|fallback|no[-_]?image|emoji|smilie|smiley|captcha|\b1x1\b|vgwort"
)
_DECORATION = re.compile(r"logo|icon|avatar|badge|button|banner|sprite|flag|/themes?/|\.gif\b")
_WORK = re.compile(r"(?:Article|Posting|Recipe|Product|Event|Book|Movie)$")
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*")
_NUMBER = re.compile(r"\s*(\d{1,5})(?:\.\d*)?(?:px)?\s*", re.ASCII)
_SMALLEST, _LARGE = 50, 200


def images(page: Evidence) -> list[ImageCandidate]:
    found: dict[str, ImageCandidate] = {}
    for url, source in matches(page, RULES, lambda reference: _usable(page, reference)):
        if url not in found:
            found[url] = ImageCandidate(url, source, _stated_alt(page, url, source))
        if len(found) == MAX_IMAGE_CANDIDATES:
            break
    if len(found) < 2:  # A single image from metadata gets one fallback, in case it is broken.
        wanted = 2 if found else MAX_IMAGE_CANDIDATES
        for image in _shown(page, as_fallback=bool(found)):
            found.setdefault(image.url, image)
            if len(found) == wanted:
                break
    return list(found.values())


def pixels(value: object) -> int | None:
    """Parse a width or height. None if it is missing, relative or zero."""
    match = _NUMBER.fullmatch(str(value)) if isinstance(value, str | int | float) else None
    return int(match[1]) or None if match else None


def _usable(page: Evidence, reference: str) -> str | None:
    url = page.absolute(reference)
    return url if url and url != page.url and not _UNUSABLE.search(url) else None


def _marked(page: Evidence) -> Iterator[str]:
    """The microdata images of a work or a product, unlike those of its author or publisher."""
    for element in page.items("image"):
        owners = filter(None, (above.attributes.get("itemtype") for above in ancestors(element)))
        if _WORK.search(next(owners, "")) and not _is_decoration(element.attributes):
            reference = _reference(element) if element.tag == "img" else value_of(element)
            if element.tag in ("img", "meta", "link") and not _NO_PICTURE.search(reference.lower()):
                yield reference


def _stated_alt(page: Evidence, url: str, source: str) -> str | None:
    """The image's alt text from meta tags. An `:alt` tag belongs to the image tag before it."""
    if f"{source}:alt" not in page.meta:
        return None
    if len(page.metas(source)) <= 1:
        return repaired(page.metas(f"{source}:alt")[0], MAX_TITLE)
    current = None
    for name, content in page.meta_tags:
        if name == source:
            current = content
        elif name == f"{source}:alt" and page.absolute(current) == url:
            return repaired(content, MAX_TITLE)
    return None


def _shown(page: Evidence, *, as_fallback: bool) -> Iterator[ImageCandidate]:
    """The content's images in document order. Logos and the like come last, or not at all."""
    low_priority = []
    for element in page.root.find(_IMAGES, 20 if as_fallback else 60):
        attributes = element.attributes
        sides = [side for name in ("width", "height") if (side := _side(attributes, name)) >= 0]
        if sides and min(sides) < _SMALLEST:
            continue
        is_small = bool(sides) and max(sides) < _LARGE
        if is_small or _is_decoration(attributes) or page.regions.is_aside(element):
            low_priority.append(element)
        else:
            yield from _candidate(page, element)
    for element in [] if as_fallback else low_priority:
        yield from _candidate(page, element)


def _is_decoration(attributes: Attributes) -> bool:
    path = _ORIGIN.sub("", (_source(attributes) or attributes.get("srcset") or "")[:300])
    return _DECORATION.search(f"{path} {attributes.get('class')}".lower()) is not None


def _candidate(page: Evidence, element: Element) -> Iterator[ImageCandidate]:
    attributes = element.attributes
    reference = _reference(element)
    if _SVG.search(reference) and _side(attributes, "width") < _LARGE:
        return  # Most are arrows and menu icons, and a drawing has no size to tell them by.
    if not _NO_PICTURE.search(reference[:500].lower()) and (url := _usable(page, reference)):
        yield ImageCandidate(url, "html:img", repaired(attributes.get("alt") or "", MAX_TITLE))


def _side(attributes: Attributes, name: str) -> int:
    match = _NUMBER.fullmatch(attributes.get(name) or "")
    return int(match[1]) if match else -1


def _reference(element: Element) -> str:
    """An image's best URL. If it has only a placeholder, the sources of its <picture> may say."""
    if element.tag == "video":
        return element.attributes.get("poster") or ""
    own, picture = _best_copy(element.attributes), element.parent
    if (own and not _NO_PICTURE.search(own[:500].lower())) or not picture:
        return own
    sources = picture.children()[:10] if picture.tag == "picture" else ()
    copies = (_best_copy(each.attributes) for each in sources if each.tag == "source")
    return next(filter(None, copies), own)


def _best_copy(attributes: Attributes) -> str:
    """The copy nearest to a card's width, from a source set or else from a single address."""
    source_sets = (attributes.get(name) or "" for name in _SOURCE_SETS)
    source_set = next((text for text in source_sets if text and "data:" not in text), "")[:4000]
    if copies := _SOURCE_SET.findall(source_set):
        return str(min(copies, key=lambda copy: abs(int(copy[1]) - 1200))[0])
    return "".join(source_set.split()[:1]).rstrip(",") or _source(attributes)


def _source(attributes: Attributes) -> str:
    references = (attributes.get(name) or "" for name in _SOURCES)
    return next((text for text in references if text and not text.startswith("data:")), "")
