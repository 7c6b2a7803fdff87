"""Reading a list of links as people save it: text, a spreadsheet's export, or bookmarks."""

import csv
import html
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from fetcher import linkify, links, urls
from fetcher.links import Link
from moderation.targets import tidy
from previews.inputs import message_links, text_files

MAX_BYTES = 100 * 2**20
DELIMITERS = "\t;,|"
SAMPLE_LINES = 500

_COMMENT = re.compile(r"\s*\"?(?:#|// |sep=.\"?\s*$)")
_FENCE = re.compile(r"\s*(?:```+|~~~+)\s*(?:(?P<language>\w+)\s*)?")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|www\.", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?://)?(?:[\w.-]+\.[^\W\d][\w-]+\.?|(?:\d+\.){3}\d+)(?:[:/?#]\S*)?")
_HEADING = re.compile(r"(?<![a-z])(?:ur[il]|link|href|address|website)", re.IGNORECASE)
_NEXT_LINK = re.compile(r"[,;|](?=https?://)", re.IGNORECASE)
_HREF = re.compile(r"""(?:\bhref\s*=\s*["']|<loc>)([^"<>]+?)(?:["']\s|["']/?>|</loc>)""", re.I)

Row = tuple[int, list[str]]  # A line's number, and its cells.


class Unreadable(ValueError):
    """The file cannot be read as a list of links. The message names the cause."""


@dataclass
class LinkList:
    links: dict[str, Link] = field(default_factory=dict)  # By key, in the file's order.
    repeats: int = 0
    bad_lines: list[tuple[int, str]] = field(default_factory=list)
    encoding: str = "utf-8"

    def add(self, number: int, text: str, language: str) -> None:
        try:
            link = links.parse_link(text, language)
        except urls.InvalidURL as error:
            self.bad_lines.append((number, f"{text[:80]!r}: {error}"))
        else:
            self.repeats += self.links.setdefault(link.key, link) is not link


def read(data: bytes, name: str = "", language: str = "") -> LinkList:
    """Find the links in a file, and the lines that have none. Raises `Unreadable`."""
    content, encoding = _decode(data)
    found = LinkList(encoding=encoding)
    has_rows = False
    for number, cells in _rows(content, PurePath(name).suffix.lower()):
        written = _links_in(cells)
        for text in written:
            found.add(number, text, language)
        line = " ".join(cells).strip()
        is_heading = not has_rows and _HEADING.search(line) and max(map(_words, cells)) < 3
        has_rows = bool(cells) and (has_rows or bool(written))  # A fence gives no cells.
        if line.strip(DELIMITERS + " ") and not written and not is_heading:
            found.bad_lines.append((number, f"{line[:80]!r}: There is no link in it."))
    return found


def _decode(data: bytes) -> tuple[str, str]:
    """The file's text, with uniform line endings, and its encoding."""
    if len(data) > MAX_BYTES:
        raise Unreadable(f"It is larger than {MAX_BYTES // 2**20} MB. Split it.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF", b"{\\rtf")):
        raise Unreadable("It is a workbook, a document or an archive. Save it as CSV or text.")
    try:
        encoding = text_files.encoding_of(data)
    except text_files.UnknownEncoding as error:
        raise Unreadable(f"{error} Save it as CSV or text, in UTF-8.") from None
    text = data.decode(encoding)
    if text.count("\0") > 10 and "://" not in text:
        raise Unreadable("It is not text. Save it as CSV or text.")
    return re.sub("[\0\x1a\ufeff]", "", re.sub("\r+\n|\r", "\n", text)), encoding


def _rows(text: str, suffix: str) -> Iterator[Row]:
    lines = ["" if _COMMENT.match(line) else line for line in text.split("\n")]
    if _HREF.search(text) and text.lstrip().startswith("<"):
        for number, line in enumerate(lines, start=1):
            yield from ((number, [html.unescape(href)]) for href in _HREF.findall(line))
        return
    for offset, block, language in _blocks(lines):
        own_suffix = f".{language}" if language in ("csv", "tsv") else suffix
        yield offset, []
        yield from ((offset + number, cells) for number, cells in _block_rows(block, own_suffix))


def _blocks(lines: list[str]) -> Iterator[tuple[int, list[str], str]]:
    """Split at Markdown fences. Yields each part's offset, its lines and its fence's language."""
    start, language = 0, ""
    for number, line in enumerate(lines):
        if fence := _FENCE.fullmatch(line):
            yield start, lines[start:number], language
            start, language = number + 1, (fence["language"] or "").lower()
    yield start, lines[start:], language


def _block_rows(lines: list[str], suffix: str) -> Iterable[Row]:
    if delimiter := _delimiter([line for line in lines[:SAMPLE_LINES] if line.strip()], suffix):
        return (row for row in _table(lines, delimiter) if row[1])
    return ((number, _NEXT_LINK.split(line)) for number, line in enumerate(lines, start=1))


def _table(lines: list[str], delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise Unreadable(f"Line {reader.line_num} is not CSV: {error}.") from None
    # A quote that is never closed would swallow every line after it.
    return [(n, [part for cell in cells for part in cell.split("\n")]) for n, cells in rows]


def _delimiter(lines: list[str], suffix: str) -> str | None:
    """The table's delimiter, or None. URLs can hold commas, so a .txt file needs more evidence."""
    if suffix == ".txt" and all(_is_link(tidy(line)) for line in lines):
        return None
    scores = {}
    for delimiter in DELIMITERS:
        widths = [len(cells) for _, cells in _table(lines, delimiter)]
        split = Counter(width for width in widths if width > 1)
        if split.total() > len(widths) * (0.9 if suffix == ".txt" else 0.6):
            scores[delimiter] = max(split.values())
    return max(scores, key=scores.__getitem__, default=None)


def _links_in(cells: list[str]) -> list[str]:
    """A row's links: cells that are whole links, or else links in prose, or else bare hosts."""
    cells = [tidy(linkify.refang(cell)) for cell in cells]
    whole = [cell for cell in cells if _SCHEME.match(cell) and _is_link(cell)]
    prose = [cell for cell in cells if not _is_link(cell)]
    return (
        whole
        or [link for cell in prose for link in message_links.find(cell, len(cell)).inputs]
        or [cell for cell in cells if _SCHEME.match(cell) or _BARE_HOST.fullmatch(cell)]
    )


def _is_link(text: str) -> bool:
    return _words(text) == 1 and bool(_SCHEME.match(text) or _BARE_HOST.fullmatch(text))


def _words(text: str) -> int:
    return len(text.split())
