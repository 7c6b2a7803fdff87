"""Parses machine-readable and written dates. A date needs a day, a month and a year."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime

# English, German, French, Spanish, Italian, Portuguese, Dutch, Nordic, Polish, Turkish, Russian.
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia ocak "
    "января",
    "february feb februar février fevrier févr fév febrero febbraio fevereiro fev februari lutego "
    "şubat февраля",
    "march mar märz mär mrz maerz mars marzo março maart mrt marts maret marca mart марта",
    "april apr avril avr abril abr aprile kwietnia nisan апреля",
    "may mai mayo maggio mag maio mei maj maja mayıs мая",
    "june jun juni juin junio giugno giu junho czerwca haziran июня",
    "july jul juli juillet juil julio luglio lug julho lipca temmuz июля",
    "august aug août aout agosto ago augustus augusti agustus sierpnia ağustos августа",
    "september sep sept septembre septiembre settembre set setembro września eylül сентября",
    "october oct oktober okt octobre octubre ottobre ott outubro października ekim октября",
    "november nov novembre noviembre novembro listopada kasım ноября",
    "december dec dezember dez décembre decembre déc diciembre dic dicembre dezembro desember "
    "grudnia aralık декабря",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WEEKDAY_NAMES = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "mon tue wed thu fri sat sun",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
)
_WEEKDAYS = {name: day for names in _WEEKDAY_NAMES for day, name in enumerate(names.split())}

_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_NAME = r"(?P<month>[^\W\d]{3,12})"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th|er|º)?"
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<![\d.]){_DAY}[ -]?(?:de |of )?{_NAME}\.?,?[ -](?:del? )?{_YEAR}",
        rf"\b{_NAME}\.? {_DAY},? {_YEAR}",
        rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?<![\d/-])(?P<day>\d\d?)(?P<either>[/-])(?P<month>\d\d?)[/-]{_YEAR}",
        r"(?<![\w.])(?P<day>\d\d?)\.(?P<month>\d\d)\.(?P<year>[0-3]\d)(?!\d|\.\d)",
    )
)
_DATE_LIKE = re.compile(r"\d(?:\d\d\d|\.\d\d\.\d\d)")
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d(?:[T ]\d.*)?", re.ASCII)
_RFC_2822 = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? (?:[+-]\d{4}|[A-Z]{3})")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?", re.ASCII)
_UNIX_DATE = re.compile(r"\w{3} \w{3} \d\d? \d\d:\d\d:\d\d (?:[+-]\d{4}|[A-Z]{3}) \d{4}")
_DEADLINE = re.compile(r"\b(?:expires?|until|ends|deadline|gültig bis|jusqu)\b", re.IGNORECASE)
_YEARS = range(1500, 2100)  # Others are of another calendar: 1402 is Persian, and 2566 Thai.
_UNSET = ("1970-01-01", "1969-12-31", "1900-01-01", "1899-12-30")


def read_moment(text: str, day_first: bool | None) -> str | None:
    """Parse to ISO 8601 with the text's own offset, or to a bare date if it has no offset."""
    text = " ".join(text[:400].split())
    moment = _machine_time(text) or next(dates_in(text, day_first), None)
    if moment is None or moment.year not in _YEARS or moment.isoformat().startswith(_UNSET):
        return None
    if isinstance(moment, datetime):
        return moment.isoformat(timespec="seconds") if moment.tzinfo else moment.date().isoformat()
    return moment.isoformat()


def has_date(text: str) -> bool:
    """A fast pre-check, with false positives but no false negatives."""
    return _DATE_LIKE.search(text) is not None


def is_deadline(text: str) -> bool:
    """Whether the text says when something ends, such as an offer."""
    return _DEADLINE.search(text) is not None


def is_calendar_word(word: str) -> bool:
    """Whether the word is the name of a month or of a weekday."""
    word = word.lower().rstrip(".,")
    return word in _MONTHS or word in _WEEKDAYS


def dates_in(text: str, day_first: bool | None) -> Iterator[date]:
    """Yield the dates in the text. If `day_first` is None, skip ambiguous ones like 01/02/2024."""
    if not has_date(text):
        return
    found = (match for form in _FORMS for match in form.finditer(text))
    for match in sorted(found, key=lambda match: match.start()):
        if day := _date(match, day_first):
            yield day


def _machine_time(text: str) -> datetime | None:
    try:
        if _ISO.fullmatch(text):
            return datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
        if _RFC_2822.fullmatch(text) or _UNIX_DATE.fullmatch(text):
            return parsedate_to_datetime(text)
    except ValueError:
        return None
    seconds = _UNIX_TIME.fullmatch(text)
    return datetime.fromtimestamp(int(seconds[1]), UTC) if seconds else None


def _date(match: re.Match[str], day_first: bool | None) -> date | None:
    year, day, name = int(match["year"]), int(match["day"]), match["month"]
    month = int(name) if name.isdecimal() else _MONTHS.get(name.lower(), 0)
    year = year if year > 100 else 2000 + year
    if "either" not in match.re.groupindex:
        return _real_date(year, month, day)
    readings = [_real_date(year, month, day), _real_date(year, day, month)]
    possible = list(dict.fromkeys(filter(None, readings)))
    weekday = _weekday_before(match)
    possible = [each for each in possible if each.weekday() == weekday] or possible
    if len(possible) < 2:
        return next(iter(possible), None)
    return None if day_first is None else possible[0 if day_first else 1]


def _weekday_before(match: re.Match[str]) -> int | None:
    words = match.string[max(match.start() - 15, 0) : match.start()].split()
    return _WEEKDAYS.get(words[-1].lower().rstrip(".,")) if words else None


def _real_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
