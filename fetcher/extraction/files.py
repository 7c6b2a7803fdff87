"""Tells pages from files, and describes a file by its headers."""

import re
from collections.abc import Mapping
from contextlib import suppress
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote

from fetcher.extraction.addresses import player_address
from fetcher.extraction.markup import as_utf8
from fetcher.extraction.page import MAX_NAME, MAX_TITLE, File, ImageCandidate, Kind, Media, Page
from fetcher.extraction.text import clean_text, repaired
from fetcher.extraction.url_titles import last_segment, title_from_url

_MEDIA_TYPE = re.compile(r"\s*([\w.+-]{1,40}/[\w.+-]{1,120})", re.ASCII)
_UNKNOWN = "application/octet-stream"
_GENERIC = {"", _UNKNOWN, "binary/octet-stream", "application/unknown", "text/plain"} | {
    "unknown/unknown",
    "application/download",
    "application/force-download",
    "application/x-download",
}
_ALIASES = {
    "image/jpg": "image/jpeg",
    "image/pjpeg": "image/jpeg",
    "application/x-pdf": "application/pdf",
}
_SIGNATURES = tuple(
    (media_type, re.compile(start, re.DOTALL))
    for media_type, start in (
        ("image/jpeg", rb"\xff\xd8\xff"),
        ("image/png", rb"\x89PNG\r\n"),
        ("image/gif", rb"GIF8[79]a"),
        ("image/webp", rb"RIFF....WEBP"),
        ("image/avif", rb"....ftypavi[fs]"),
        ("image/heic", rb"....ftyp(?:hei[cx]|mif1)"),
        ("image/x-icon", rb"\0\0\x01\0[^\0]\0"),
        ("image/bmp", rb"BM....\0\0\0\0"),
        ("image/svg+xml", rb"(?:<\?xml[^>]*>)?\s*(?:<![^>]*>\s*)*<svg\s[^>]*xmlns"),
        ("application/pdf", rb"\s*%PDF-"),
        ("audio/mp4", rb"....ftypM4A"),
        ("video/mp4", rb"\0...ftyp"),
        ("video/webm", rb"\x1a\x45\xdf\xa3"),
        ("audio/mpeg", rb"ID3[\x02-\x04]|\xff[\xfb\xf3\xf2]"),
        ("audio/ogg", rb"OggS\0"),
        ("audio/flac", rb"fLaC"),
        ("audio/wav", rb"RIFF....WAVE"),
        ("application/zip", rb"PK\x03\x04"),
        ("application/gzip", rb"\x1f\x8b\x08"),
    )
)
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?"
    r"<(?:!--|(?:!doctype\s+html|html|head|body|meta|title|link|script|style|div|h1|p)[\s>])",
    re.IGNORECASE,
)
# What programs write into a PDF's title when its author did not.
_NOT_A_TITLE = re.compile(
    r".*\.(?:docx?|dotx?|rtf|txt|od[tpsg]|pages|key|pptx?|xlsx?|indd|indb|qx[dp]|pmd|p65|pub|cdr|"
    r"psd|eps|ps|dvi|tex|fm|wpd|dwg|vsdx?|pdf|html?|jpe?g|png|tiff?)|\S+_\S+\.\w{2,4}|"
    r"microsoft (?:word|powerpoint|excel) - .*|[a-z]:\\.*|\(?(?:untitled|unknown|unbenannt|"
    r"sans titre|do[ck]ument|presentation|layout|slide|book)(?: document)?[ -]?\d*\)?|"
    r"powerpoint[ -]pr[eä]sentation",
    re.IGNORECASE,
)
_EXCERPT = 300
_RULE = re.compile(r"(?m)^[ \t]*(?:[-=*_#~]{3,}[ \t\r]*$|#{1,6} )")
_KINDS: dict[str, Kind] = {"image": "image", "video": "video", "audio": "audio"}


def sniff(content_type: str, start: bytes) -> str:
    """The media type from the header or, if that is missing or generic, from the first bytes."""
    match = _MEDIA_TYPE.match(content_type)
    declared = match[1].lower() if match else ""
    if declared not in _GENERIC:
        return _ALIASES.get(declared, declared)
    start = start[:1024]
    for media_type, signature in _SIGNATURES:
        if signature.match(start):
            return media_type
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = start.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    if _HTML.match(text):
        return "text/html"
    return declared or (_UNKNOWN if "\0" in text else "text/html")


def is_page(media_type: str) -> bool:
    return media_type in ("text/html", "application/xhtml+xml")


def describe_file(url: str, media_type: str, headers: Mapping[str, str]) -> Page:
    """Describe a link that is not a page. A link to an image is its own card image."""
    headers = {name.lower(): value for name, value in headers.items()}
    offered = clean_text(_disposition_filename(headers.get("content-disposition", "")), MAX_TITLE)
    name = offered or clean_text(last_segment(url), MAX_TITLE)
    page = Page(
        kind=_KINDS.get(media_type.partition("/")[0], "document"),
        title=name or title_from_url(url),
        file=File(name, _size(headers), clean_text(media_type, MAX_NAME)),
        sources={"title": "content-disposition" if offered else "url"},
    )
    if page.kind == "image":
        page.images = [ImageCandidate(url, "url")]
        page.sources["image"] = "url"
    if page.kind == "video" or page.kind == "audio":
        page.type, page.sources["type"] = page.kind, "content-type"
        if address := player_address(url):
            page.media, page.sources["media"] = Media(address, media_type), "url"
    return page


def document_title(stated: str) -> str | None:
    """The title that a PDF states, unless that is its source file's name or a program's default."""
    title = repaired(stated, MAX_TITLE)
    return None if title is None or _NOT_A_TITLE.fullmatch(title) else title


def excerpt(start: bytes, content_type: str, url: str) -> str | None:
    """The first words of a text file, without the lines and marks that set off its headings."""
    text = as_utf8(start, content_type, url).decode(errors="replace")
    return None if "\0" in text else clean_text(_RULE.sub("", text).rstrip("\ufffd"), _EXCERPT)


def _disposition_filename(disposition: str) -> str:
    with suppress(UnicodeError):  # Headers arrive as Latin-1, but servers mostly mean UTF-8.
        disposition = disposition.encode("latin-1").decode()
    message = Message()
    message["content-disposition"] = disposition[:2000]
    try:
        parameters = message.get_params([], header="content-disposition")
        names = [value for key, value in parameters if key.lower() == "filename"]
        # The extended `filename*`, which is the better one, comes last and as a tuple.
        best = names[-1] if names else ""
        name = unquote(best) if isinstance(best, str) else collapse_rfc2231_value(best)
    except (TypeError, ValueError):
        return ""
    return re.split(r"[/\\]", name)[-1]


def _size(headers: Mapping[str, str]) -> int | None:
    length = headers.get("content-length", "").strip()
    is_compressed = headers.get("content-encoding", "").lower() not in ("", "identity")
    return int(length) if re.fullmatch("[0-9]{1,15}", length) and not is_compressed else None
