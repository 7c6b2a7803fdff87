"""Parses a sheet's row into the links that it describes."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from django.conf import settings

from shortlinks import hosts
from shortlinks.codes import syntax
from shortlinks.errors import InvalidLink
from shortlinks.hosts import Name
from shortlinks.transfer import cells, columns, dates
from shortlinks.transfer.sheets import Row, Sheet, Unreadable
from shortlinks.validation import LinkInput

T = TypeVar("T")

NO_HOST = "(unknown)"
DATES = ("created_at", "expires_at")
CARD = ("title", "description", "image_url")
ENDED = ("deleted", "disabled", "blocked", "deactivated", "inactive", "expired")

_SHORT_URL = re.compile(r"(?:(?:https?:)?//([^/]+)|([^/]+\.[^/]+)(?=/))?([^?#]*)", re.IGNORECASE)
# What a spreadsheet makes of codes such as 007, 1e5, 3-4, dec25, true and -sale.
_CONVERTED = re.compile(
    r"-?\d[\d.,/-]*(?:E[+-]\d+)?|\d\d?(?:-|\. ?)[^\W\d]{3,4}|[^\W\d]{3,4}[- ]\d\d|TRUE|FALSE|#.+\?"
)


class ImportRow(NamedTuple):
    line: int
    name: Name
    former_host: str
    account: str
    wishes: LinkInput
    history: dict[str, Any]  # created_at, clicks and bot_clicks, where the file has them.


class Layout:
    """How to parse a sheet's rows: which service exported it, and the order of its dates."""

    def __init__(self, sheet: Sheet, order: dates.Order | None = None) -> None:
        headings = set(map(columns.letters, sheet.headings))
        self.is_ours = {"botclicks", "forwardquery"} <= headings
        self.is_shlinks = {"shortcode", "longurl"} <= headings
        self._moment = partial(dates.moment, order=order or _order_of_dates(sheet))

    def entries(self, row: Row) -> Iterator[ImportRow | InvalidLink]:
        """The row's links. A Bitly row can have several; only the first gets its clicks."""
        try:
            wishes, history = self._link_input(row), self._history(row.cells)
        except InvalidLink as refusal:
            yield refusal
            return
        for host, code in self._hosts_and_codes(row.cells):
            domain = host if host in settings.LINKCARD_SHORT_HOSTS else hosts.MAIN
            try:
                name = domain, _code(code, domain)
            except InvalidLink as refusal:
                yield refusal
                continue
            account = row.cells.get("account", "") if self.is_ours else ""
            yield ImportRow(row.line, name, host or NO_HOST, account, wishes, history)
            history = history | {"clicks": 0}

    def _link_input(self, row: Row) -> LinkInput:
        given = row.cells
        if row.fault:
            raise InvalidLink("", row.fault)
        if "\ufffd" in given["url"] + given.get("code", "") + given.get("short_url", ""):
            raise InvalidLink(
                "", "It holds bytes that are not in the file's encoding. See --encoding."
            )
        if given.get("status", "").lower() in ENDED:
            raise InvalidLink(
                "status", f"The link is {given['status'].lower()} where it comes from."
            )
        wishes: Any = {name: given[name] for name in ("url", "title") if name in given}
        if "tags" in given:
            is_piped = self.is_ours or self.is_shlinks or "|" in given["tags"]
            wishes["tags"] = given["tags"].split("|" if is_piped else ",")
        if "expires_at" in given:
            has_end = not cells.is_nothing(given["expires_at"])
            wishes["expires_at"] = _read(given, "expires_at", self._moment) if has_end else None
        wishes |= {
            n: _read(given, n, cells.flag) for n in ("pinned", "forward_query") if given.get(n)
        }
        if card := {name: given[f"card_{name}"] for name in CARD if f"card_{name}" in given}:
            wishes["card"] = card
        return wishes  # type: ignore[no-any-return]

    def _history(self, given: dict[str, str]) -> dict[str, Any]:
        counts = (name for name in ("clicks", "bot_clicks") if name in given)
        history: dict[str, Any] = {name: _read(given, name, cells.count) for name in counts}
        if not cells.is_nothing(given.get("created_at", "")):
            history["created_at"] = _read(given, "created_at", self._moment)
        return history

    def _hosts_and_codes(self, given: dict[str, str]) -> list[tuple[str, str]]:
        host, path = _split(given.get("short_url", ""))
        if self.is_ours and not given.get("domain"):
            host, path = "", path.removeprefix("s/")
        elif given.get("domain", "").upper() not in ("", "DEFAULT"):
            host = hosts.hostname_in(given["domain"])
        code = given.get("code", "").strip("/")
        if path and (not code or (_CONVERTED.fullmatch(code) and not path.endswith(f"/{code}"))):
            code = path  # Spreadsheets convert codes, but never URLs.
        others = list(map(_split, re.findall(r"[^\s,;|]+", given.get("custom_links", ""))))
        places = [(host, code)] if code or not others else []
        return list(dict.fromkeys([*places, *((other or host, code) for other, code in others)]))


def _split(short_url: str) -> tuple[str, str]:
    host, bare_host, path = _SHORT_URL.findall(short_url)[0]
    return hosts.hostname_in(host or bare_host), unquote(path).strip("/")


def _code(text: str, domain: str) -> str:
    if not text:
        raise InvalidLink("code", "The code is missing.")
    return _read({"code": text}, "code", partial(syntax.custom_code, domain=domain))


def _read(given: dict[str, str], column: str, read: Callable[[str], T]) -> T:
    try:
        return read(given[column])
    except (ValueError, InvalidLink) as error:
        cause = f": {error}" if isinstance(error, InvalidLink) else f" {error}."
        raise InvalidLink(column, f"{column} {given[column][:60]!r}{cause}") from None


def _order_of_dates(sheet: Sheet) -> dates.Order | None:
    if not sheet.contains(dates.MAY_END_WITH_YEAR):  # Saves most files a second pass.
        return None
    texts = ((row.line, row.cells.get(column, "")) for row in sheet for column in DATES)
    ambiguous = [(line, text) for line, text in texts if dates.needs_order(text)]
    order = dates.order_shown_by(text for _, text in ambiguous)
    if ambiguous and not order:
        line, text = ambiguous[0]
        raise Unreadable(
            f"Line {line}: {text[:60]!r} may start with the day or with the month. "
            "Give --dates day-first or --dates month-first."
        )
    return order
