"""Reads a block list: one host or URL a line, a hosts file, or CSV with a column of them."""

import csv
import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from fetcher import urls
from fetcher.match_keys import host_in, match_key_of, with_equivalents
from fetcher.urls import InvalidURL
from moderation import targets
from moderation.subscriptions import hashes
from moderation.subscriptions.hashes import Hashes

HEAD_LINES = 50  # A table's header is among these.
COLUMNS = ("url", "urls", "link", "domain", "domains", "host", "hostname")  # The first one wins.
LOCAL_NAMES = frozenset(
    "localhost localhost.localdomain local broadcasthost 0.0.0.0 ip6-localhost ip6-loopback "
    "ip6-localnet ip6-mcastprefix ip6-allnodes ip6-allrouters ip6-allhosts".split()
)

_COMMENT = re.compile(r"""["']?(?:[#!;]|```|//\s|\[Adblock|sep=.$)|[,;\t" ]*$""")
_CLOSING_COMMENT = re.compile(r"\s[#;].*")
_HOSTS_LINE = re.compile(r"(?:[\d.]+|[0-9a-f]*:[0-9a-f:]+(?:%\w+)?)\s+([^#]+)(?:#.*)?")
_NUMBERED_ROW = re.compile(r'"?\d+"?([,;\t])')
_PLAIN_HOST = re.compile(r"(?:(?!xn--)[a-z0-9_-]{1,63}+\.){1,3}[a-z]{2,24}+")
_ADBLOCK_RULE = re.compile(r"\|\|([^/^*]+)\^(?:\$(?:all|doc|document))?")
_NETWORK = re.compile(r"[\d.]+/\d\d?")
_USER = re.compile(r"(?<=://)[^/?#\\]*@")
_NOT_A_LIST = re.compile(r'<(?:[!?]|\w+[\s>])|\{|\[\s*(?:[{"]|$)')


class BadList(Exception):
    """A list cannot be used. The message names the cause, and quotes nothing of its address."""


@dataclass
class ParsedList:
    hashes: Hashes = field(default_factory=Hashes)
    hosts: int = 0
    urls: int = 0
    suffixes: int = 0
    unreadable: int = 0

    @property
    def entries(self) -> int:
        return self.hosts + self.urls

    def add(self, text: str) -> None:
        try:
            if _PLAIN_HOST.fullmatch(text):
                self._add_host(text)
            elif urls.is_standard(text):
                self._add_url(text)
            else:
                self._add_typed(targets.tidy(text))
        except InvalidURL:
            self.unreadable += 1

    def _add_typed(self, text: str) -> None:
        if rule := _ADBLOCK_RULE.fullmatch(text):
            text = rule[1]
        if "/" not in text and "?" not in text and "@" not in text:
            self._add_host(targets.parse_host(text))
        elif _NETWORK.fullmatch(text) or "/" not in text:
            self.unreadable += 1
        else:  # A user name before the host is a disguise, and no part of what is opened.
            self._add_url(urls.parse_typed(_USER.sub("", text, count=1)).href)

    def _add_host(self, host: str) -> None:
        domain = urls.domain_of(host)
        if domain == host and urls.is_public_suffix(host):
            self.suffixes += 1
        elif ("." not in host and not host.startswith("[")) or host.startswith("0."):
            self.unreadable += 1  # A word, or a number, which parses as an address in 0.0.0.0/8.
        else:
            self.hosts += 1
            self.hashes.add_unsorted((hashes.of_entry(host), hashes.of_marker(domain)))

    def _add_url(self, address: str) -> None:
        self.urls += 1
        for spot in with_equivalents([match_key_of(address)]):
            domain = urls.domain_of(host_in(spot))
            self.hashes.add_unsorted((hashes.of_entry(spot), hashes.of_marker(domain)))


def parse(data: bytes) -> ParsedList:
    """Raises `BadList` for what is empty, cut inside a row, or no list."""
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="replace")
    lines = (line.strip(" \n\x1a\xa0\ufeff") for line in text)
    parsed = ParsedList()
    try:
        for entry in _entries(filter(None, lines)):
            if entry not in LOCAL_NAMES:
                parsed.add(entry)
    except csv.Error as error:
        raise BadList(f"It is cut off, or is not valid CSV: {error}.") from None
    if parsed.unreadable > parsed.entries:
        raise BadList("Most of its lines name no host or URL. It may be an error message.")
    if not parsed.entries:
        raise BadList("It names only public suffixes." if parsed.suffixes else "It is empty.")
    parsed.hashes.sort()
    return parsed


def _entries(lines: Iterator[str]) -> Iterator[str]:
    head = list(itertools.islice(lines, HEAD_LINES))
    if head and _NOT_A_LIST.match(head[0].lstrip()):
        raise BadList("It is a web page or JSON, not a list. It may be an error page.")
    for number, line in enumerate(head):
        if header := _header_in(line):
            return _column(_uncommented(itertools.chain(head[number + 1 :], lines)), *header)
    content = _uncommented(itertools.chain(head, lines))
    if layout := next(filter(None, map(_layout_of_row, _uncommented(head))), None):
        return _column(content, *layout)
    return (entry for line in content for entry in _entries_in(line.strip()))


def _uncommented(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if not _COMMENT.match(line.lstrip()))


def _entries_in(line: str) -> list[str]:
    if " " not in line and "\t" not in line:
        return [line if "/" in line else line.partition("#")[0].rstrip(",;")]
    line = _CLOSING_COMMENT.sub("", line).rstrip()
    names = _HOSTS_LINE.fullmatch(line)
    return names[1].split() if names else [line.partition("\t")[0]]


def _header_in(line: str) -> tuple[str, int] | None:
    """The delimiter and the place of the column, if this is a header. URLhaus's is a comment."""
    is_comment = line.startswith("#")
    for delimiter in ",;\t":
        names = [name.strip(" \"'#").lower() for name in line.split(delimiter)]
        is_prose = is_comment and (len(names) < 3 or any(" " in name for name in names))
        if (found := [name for name in COLUMNS if name in names]) and not is_prose:
            return delimiter, names.index(found[0])
    return None


def _layout_of_row(line: str) -> tuple[str, int] | None:
    """The same for a table without a header: its rows start with an id, and have a URL."""
    if row := _NUMBERED_ROW.match(line):
        for place, cell in enumerate(next(csv.reader([line], delimiter=row[1]))):
            if "://" in cell:
                return row[1], place
    return None


def _column(lines: Iterable[str], delimiter: str, place: int) -> Iterator[str]:
    """Raises `csv.Error` if the last row ends early, since half a URL would block another page."""
    width, row = 0, [""]
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
        width = width or len(row)
        yield row[place].strip() if place < len(row) else ""
    if len(row) < min(width, place + 2):
        raise csv.Error("its last row is incomplete")
