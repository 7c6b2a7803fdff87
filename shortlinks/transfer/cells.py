"""Parses cell values in the forms that spreadsheets write. Parsers raise `ValueError`."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from shortlinks.errors import InvalidLink

T = TypeVar("T")

_FORMULA = re.compile(r"'*[=+\-@\t\r＝＋－＠]")
_AS_TEXT = re.compile(r'="((?:[^"]|"")*)"')
# A count has no fraction, so a mark before three digits can only group thousands.
_COUNT = re.compile(r"\+?(\d+|\d{1,3}(?:[.,'’\s]\d{2,3})*[.,'’\s]\d{3})(?:[.,]0{1,2})?")
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,20})?[eE]\+?\d{1,2}")
_NOTHING = ("", "-", "–", "n/a", "#n/a", "na", "null", "none")
_YES, _NO = (
    ("true", "yes", "y", "1", "x", "wahr", "vrai"),
    ("false", "no", "n", "0", "falsch", "faux"),
)
MAX_COUNT = 10**15


def disarmed(text: str) -> str:
    """Escape text that a spreadsheet would run as a formula. `text_of` reverses it."""
    return f"'{text}" if _FORMULA.match(text) else text


def text_of(cell: str) -> str:
    """A cell's text, without a formula escape or an ="…" wrapper."""
    cell = cell.strip()
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    if cell.startswith("=") and (match := _AS_TEXT.fullmatch(cell)):
        return match[1].replace('""', '"')
    return cell


def is_nothing(text: str) -> bool:
    """Whether the cell is empty, or a placeholder such as "n/a"."""
    return text.lower() in _NOTHING


def read(given: dict[str, str], column: str, parse: Callable[[str], T]) -> T:
    """Parse a row's cell. Raises `InvalidLink`, which names the column and quotes the cell."""
    try:
        return parse(given[column])
    except (ValueError, InvalidLink) as error:
        cause = f": {error}" if isinstance(error, InvalidLink) else f" {error}."
        raise InvalidLink(column, f"{column} {given[column][:60]!r}{cause}") from None


def count(text: str) -> int:
    if is_nothing(text):
        return 0
    if _EXPONENT.fullmatch(text):
        text = str(round(float(text.replace(",", "."))))
    match = _COUNT.fullmatch(text.removeprefix("'")) if len(text) < 30 else None
    if match is None or (number := int(re.sub(r"\D", "", match[1]))) > MAX_COUNT:
        raise ValueError("is not a whole number of clicks")
    return number


def is_figure(text: str) -> bool:
    """Whether the cell holds a count, or the formula for one."""
    return bool(_COUNT.fullmatch(text[:30])) or text.startswith("=")


def json(text: str) -> Any:
    try:
        return None if is_nothing(text) else msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("is not JSON") from None


def flag(text: str) -> bool:
    if text.lower() not in _YES + _NO:
        raise ValueError("is neither true nor false")
    return text.lower() in _YES
