"""Parses a sheet's row into the links that it describes."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote

from django.conf import settings
from django.utils import timezone

from shortlinks import hosts
from shortlinks.codes import syntax
from shortlinks.errors import InvalidLink
from shortlinks.hosts import Name
from shortlinks.transfer import cells, columns, daily_clicks, dates, link_cells
from shortlinks.transfer.sheets import Row, Sheet, Unreadable
from shortlinks.validation import LinkInput

NO_HOST = "(unknown)"
DATES = ("created_at", "starts_at", "expires_at")

_TOTAL = re.compile(
    r"\W*(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*"
    r"|итого|合計|合计)\b[^/.]*",
    re.IGNORECASE,
)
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
    history: dict[str, Any]  # Its counts, and when it was created, last clicked and deleted.
    notices: tuple[str, ...] = ()  # What of the history was left out, and why.


class Layout:
    """How to parse a sheet's rows: which service exported it, and the order of its dates."""

    def __init__(self, sheet: Sheet, order: dates.Order | None = None) -> None:
        headings = set(map(columns.letters, sheet.headings))
        self.is_ours = {"botclicks", "forwardquery"} <= headings
        self.is_shlinks = {"shortcode", "longurl"} <= headings
        self._moment = partial(dates.moment, order=order or _order_of_dates(sheet))

    def entries(self, row: Row) -> Iterator[ImportRow | InvalidLink]:
        """The row's links. A Bitly row can have several; only the first gets its clicks."""
        if _is_totals_row(row.cells):
            return
        history, notices = self._history(row.cells)
        try:
            wishes = self._link_input(row, is_deleted="deleted_at" in history)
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
            yield ImportRow(row.line, name, host or NO_HOST, account, wishes, history, notices)
            history, notices = history | {"clicks": 0}, ()

    def _link_input(self, row: Row, *, is_deleted: bool) -> LinkInput:
        given = row.cells
        if row.fault:
            raise InvalidLink("", row.fault)
        if "\ufffd" in given["url"] + given.get("code", "") + given.get("short_url", ""):
            raise InvalidLink(
                "", "It holds bytes that are not in the file's encoding. See --encoding."
            )
        if is_deleted:
            return {"url": ""}
        has_piped_tags = self.is_ours or self.is_shlinks
        return link_cells.link_input(given, self._moment, has_piped_tags=has_piped_tags)

    def _history(self, given: dict[str, str]) -> tuple[dict[str, Any], tuple[str, ...]]:
        """A link works without its history, so a cell that is wrong here is only left out."""
        parsers: dict[str, Callable[[str], object]] = {
            **dict.fromkeys(("clicks", "bot_clicks", "visits_used"), cells.count),
            **dict.fromkeys(("created_at", "last_clicked_at", "deleted_at"), self._moment),
            "daily_clicks": daily_clicks.parse,
        }
        history, notices = {}, []
        for name, parse in parsers.items():
            if name in given and (parse is cells.count or not cells.is_nothing(given[name])):
                try:
                    history[name] = cells.read(given, name, parse)
                except InvalidLink as fault:
                    notices.append(f"{fault} It was left out, and the link kept.")
        if given.get("status", "").lower() == "deleted":
            history.setdefault("deleted_at", timezone.now())
        return history, tuple(notices)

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
    return cells.read({"code": text}, "code", partial(syntax.custom_code, domain=domain))


def _is_totals_row(given: dict[str, str]) -> bool:
    """Whether the row holds figures and no link, as a spreadsheet's sums under the table do."""
    if "/" in given.get("url", "") or not any(map(cells.is_figure, given.values())):
        return False
    words = [
        text for text in given.values() if not (cells.is_nothing(text) or cells.is_figure(text))
    ]
    if words:
        return all(map(_TOTAL.fullmatch, words))
    return not (given.get("code") or given.get("short_url"))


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
