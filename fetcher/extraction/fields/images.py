"""The candidates for the card's image, best first."""

import re
from collections.abc import Iterator

from fetcher.extraction.document.evidence import Attributes, Evidence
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
    meta("thumbnail", "sailthru.image.full", "parsely-image-url"),
)

_IMAGES = Query("img video")
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_SOURCE_SET = re.compile(r"(?:^|[\s,])([^\s,]\S{0,2000}+)\s+(\d{1,5})(?:\.\d+)?[wx]")
_UNUSABLE = re.compile(r"\.svgz?(?:$|\?)|/(?:undefined|null|none)$", re.IGNORECASE)
_NO_PICTURE = re.compile(
    r"pixel\b|spacer|blank\.|transparent\.|tracking|beacon|counter|spinner|loading\.|loader|"
    r"placeholder|emoji|smilie|smiley|captcha|\b1x1\b|vgwort"
)
_DECORATION = re.compile(r"logo|icon|avatar|badge|button|banner|sprite|flag|/themes?/|\.gif\b")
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
    reference = _reference(element.tag, attributes)
    if not _NO_PICTURE.search(reference[:500].lower()) and (url := _usable(page, reference)):
        yield ImageCandidate(url, "html:img", repaired(attributes.get("alt") or "", MAX_TITLE))


def _side(attributes: Attributes, name: str) -> int:
    match = _NUMBER.fullmatch(attributes.get(name) or "")
    return int(match[1]) if match else -1


def _reference(tag: str, attributes: Attributes) -> str:
    """An image's best URL. Lazy loaders keep it outside `src`, and `srcset` has larger copies."""
    if tag == "video":
        return attributes.get("poster") or ""
    source_set = attributes.get("data-srcset") or attributes.get("srcset") or ""
    if copies := _SOURCE_SET.findall(source_set[:4000]):
        return str(min(copies, key=lambda copy: abs(int(copy[1]) - 1200))[0])
    return _source(attributes)


def _source(attributes: Attributes) -> str:
    references = (attributes.get(name) or "" for name in _SOURCES)
    return next((text for text in references if text and not text.startswith("data:")), "")
