"""Parses dates and times in cells. One without a time zone is in UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from dateutil import parser

Order = Literal["day-first", "month-first"]

YEARS = range(1970, 9000)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)

_YEAR_LAST = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
MAY_END_WITH_YEAR = re.compile(r"(?<![\d-])\d{1,2}([/.-]) ?\d{1,2}\1 ?\d\d")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_UNIX = re.compile(r"\d{9,10}")
_ZONE_NAME = re.compile(r"(?<=[\dm] )(?!am|pm|utc$|gmt$|z$)[a-z]{1,5}$", re.IGNORECASE)


def order_shown_by(texts: Iterable[str]) -> Order | None:
    """Infer a file's date order: a number over 12 is a day, and dotted dates are day-first."""
    shown: set[Order] = set()
    for match in filter(None, map(_YEAR_LAST.match, texts)):
        if int(match[3]) > 12:
            shown.add("month-first")
        elif int(match[1]) > 12 or match[2] == ".":
            shown.add("day-first")
    return shown.pop() if len(shown) == 1 else None


def needs_order(text: str) -> bool:
    """Whether the date's meaning depends on which of day and month comes first."""
    match = _YEAR_LAST.match(text)
    return match is not None and int(match[1]) != int(match[3])


def moment(text: str, order: Order | None) -> datetime:
    """Parse a date and time. Raises `ValueError`."""
    with suppress(ValueError, OverflowError):
        found = _parsed(text.removeprefix("'"), order)
        if found.year in YEARS:
            return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    raise ValueError("is not a date such as 2025-03-04 09:30")


def _parsed(text: str, order: Order | None) -> datetime:
    if _SERIAL.fullmatch(text):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if _UNIX.fullmatch(text):
        return datetime.fromtimestamp(int(text), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > 60 or _ZONE_NAME.search(text):  # Such as CST, which is several zones.
        raise ValueError(text)
    is_day_first = order == "day-first" and _YEAR_LAST.match(text) is not None
    # The parser fills in what is missing, so parsing with two defaults detects a partial date.
    one, other = (
        parser.parse(text, default=default, dayfirst=is_day_first)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
    )
    if one != other:
        raise ValueError(text)
    return one
