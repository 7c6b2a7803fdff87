"""The candidates for the site's icon, best first, from a page or its web app manifest."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote_to_bytes

import msgspec

from fetcher.extraction.addresses import inline_image, web_address
from fetcher.extraction.document.evidence import Attributes, Evidence
from fetcher.extraction.fields.rules import Found
from fetcher.extraction.page import Page

MANIFEST = "link:manifest"
MAX_DECLARED = 3

_ICON_SIDE = 192
_SIZE = re.compile(r"(\d{1,4})x\d", re.IGNORECASE)
_SVG = re.compile(r"\.svgz?(?:$|[?#])|^data:image/svg", re.IGNORECASE)


def icon(page: Evidence) -> Found | None:
    """The best icon that has a web address."""
    return next(found for found in _candidates(page) if not is_inline(found.value))


def add_to(page: Page, evidence: Evidence) -> None:
    found = list(_candidates(evidence))
    page.sources["icon"] = found[0].source
    set_candidates(page, [each.value for each in found])


def set_candidates(page: Page, candidates: list[str]) -> None:
    """Give the page these icons, of which at least one has a web address."""
    distinct = list(dict.fromkeys(candidates))
    page.icon = next(each for each in distinct if not is_inline(each))
    page.icon_candidates = distinct if len(distinct) > 1 else []


def in_manifest(body: bytes, url: str) -> list[str]:
    """The addresses of the best icons in a manifest, which may be any bytes."""
    try:
        manifest = msgspec.json.decode(body.decode("utf-8-sig", "replace"))
    except (msgspec.DecodeError, RecursionError):
        return []
    entries = manifest.get("icons") if isinstance(manifest, dict) else None
    if not isinstance(entries, list):
        return []
    links = (_as_link(entry) for entry in entries[:100] if isinstance(entry, dict))
    return [found.value for found in _best(links, url) if not is_inline(found.value)]


def is_inline(source: str) -> bool:
    return source.startswith("data:")


def inline_bytes(source: str) -> bytes:
    """The content of a data: address. Raises `ValueError`."""
    kind, _, content = source.partition(",")
    data = unquote_to_bytes(content)
    return base64.b64decode(data + b"==") if kind.lower().endswith("base64") else data


def _candidates(page: Evidence) -> Iterator[Found]:
    yield from _best(page.linked("icon"), page.base)
    for link in page.linked("manifest")[:1]:
        if url := page.absolute(link.get("href")):
            yield Found(url, MANIFEST)
    yield Found(f"{page.address.origin}/favicon.ico", "favicon.ico")


def _best(links: Iterable[Attributes], base: str) -> list[Found]:
    found: dict[str, Found] = {}
    for link in sorted(links, key=_rank):
        href = link.get("href") or ""
        if source := inline_image(href) or web_address(href, base):
            rule = "link:apple-touch-icon" if _is_touch_icon(link) else "link:icon"
            found.setdefault(source, Found(source, rule))
        if len(found) == MAX_DECLARED:
            break
    return list(found.values())


def _as_link(entry: Mapping[str, object]) -> Attributes:
    texts = {name: value for name, value in entry.items() if isinstance(value, str)}
    return texts | {"href": texts.get("src")}


def _is_touch_icon(link: Attributes) -> bool:
    return "apple" in (link.get("rel") or "").lower()


def _rank(link: Attributes) -> tuple[bool, bool, bool, int]:
    """Bitmaps come first, since an SVG may need a font or a colour scheme that we lack."""
    sides = map(int, _SIZE.findall((link.get("sizes") or "")[:200]))
    side = max(sides, default=180 if _is_touch_icon(link) else 32)
    is_svg = "svg" in (link.get("type") or "") or bool(_SVG.search(link.get("href") or ""))
    is_mask = "any" not in (link.get("purpose") or "any")  # Padded, or of one colour.
    return is_mask, is_svg, side < 96, abs(side - _ICON_SIDE)
