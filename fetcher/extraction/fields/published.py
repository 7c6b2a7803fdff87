"""When the page was first published. Metadata wins over dates in the text."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice

from fetcher.extraction.dates import dates_in, has_date, is_deadline, read_moment
from fetcher.extraction.document.evidence import Evidence, value_of
from fetcher.extraction.document.outline import BREAK
from fetcher.extraction.document.regions import label_of
from fetcher.extraction.document.standing import is_standing
from fetcher.extraction.fields.first_post import FirstPost
from fetcher.extraction.fields.rules import (
    Cleaner,
    Found,
    Rule,
    first_match,
    json_ld,
    matches,
    meta,
    microdata,
)
from fetcher.extraction.fields.site import language
from fetcher.extraction.markup import Query

_PUBLISHED_NAME = re.compile(
    r"publi(?:sh|cation)(?:ed)?[-_.]?(?:date|time|at|on)|pub[-_]?date|date[-_.]?(?:publi|issued|"
    r"created)|(?:article|release|creation|online)[-_]?date|[.:](?:issued|created)$"
)
_IN_PATH = re.compile(
    r"(?<!\d)((?:199|20[0-4])\d)(?:[/-](\d\d?)[/-](\d\d?)|(\d\d)(\d\d))(?=[/._-]|$)"
)
_CHANGED = re.compile(r"updat|modifi|aktualis|geändert|mis à jour|actualiza|edited", re.IGNORECASE)
_PUBLISHED = re.compile(
    r"\b(?:published|posted|veröffentlicht|publiziert|erstellt|erschienen|geschrieben|publié|"
    r"publicad[oa]|pubblicato|stand|datum|date|vom)\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"20[0-4]\d\b")
_OPENING = re.compile(r"(.{4,35}?20\d\d)\)? [-–—] ")
_TIMES = Query("time")
_MARKED = Query(class_="date datum time publish meta")
_SHORT_LINE = 90
_MOST_WORDS = 20
_YEAR_FIRST_OR_UNKNOWN = ("", "en", "en-CA", "zh", "ja", "ko")


def _named_metas(page: Evidence) -> Iterator[str]:
    return iter(page.metas(*filter(_PUBLISHED_NAME.search, page.meta)))


def _in_path(page: Evidence) -> Iterator[str]:
    for match in _IN_PATH.finditer(page.address.path):
        yield "-".join(filter(None, match.groups()))


def _times(page: Evidence) -> Iterator[str]:
    times = [time for time in page.root.find(_TIMES, 8) if not page.regions.is_aside(time)]
    for time in sorted(times, key=lambda time: "publi" not in label_of(time)):
        yield value_of(time)
        yield time.text(" ")


def _dated(lines: list[str]) -> Iterator[str]:
    """The short lines that hold a date. A date in a sentence is usually about something else."""
    for line in lines:
        is_short = len(line) < _SHORT_LINE or _is_short_but_for_spaces(line)
        if is_short and has_date(line) and not is_deadline(line):
            yield line


def _is_short_but_for_spaces(line: str) -> bool:
    words = line.split(maxsplit=_MOST_WORDS)
    return len(words) <= _MOST_WORDS and len(" ".join(words)) < _SHORT_LINE


def _near_headline(page: Evidence, after: int, before: int) -> list[str]:
    lines = [*page.outline.lines_after[:after], *page.outline.lines_before[:before]]
    return sorted(_dated(lines), key=lambda line: _CHANGED.search(line) is not None)


def _opening_dates(page: Evidence) -> Iterator[str]:
    """The date that opens a report's first paragraph: "5 May 2021 - The mill …"."""
    for line in page.outline.lines_after[:8]:
        if opening := _OPENING.match(line):
            yield opening[1]


def _marked(page: Evidence) -> Iterator[str]:
    for element in page.root.find(_MARKED, 40):
        text = element.attributes.get("title") or element.text(" ")
        if any(_dated([text])) and not page.regions.is_aside(element):
            yield text


def _labelled(page: Evidence) -> Iterator[str]:
    text = page.outline.pieces[:100_000]
    for year in islice(_YEAR.finditer(text), 100):
        line = " ".join(text[max(year.start() - 200, 0) : year.end() + 6].split())[-55:]
        if label := _PUBLISHED.search(line):
            yield line[label.end() :]


def _only_dateline(page: Evidence) -> list[str]:
    """A page's only date is taken to be its own."""
    lines = set(_dated(page.outline.pieces[:100_000].split(BREAK)))
    days = {day for line in islice(lines, 200) for day in dates_in(line, None)}
    return [day.isoformat() for day in days] if len(days) == 1 and len(lines) <= 200 else []


STATED: tuple[Rule, ...] = (
    meta("article:published_time"),
    json_ld("datePublished"),
    meta("citation_publication_date", "citation_date"),
    microdata("datepublished"),
    ("meta:published", _named_metas),
    meta("date", "dc.date", "dcterms.date", "sailthru.date"),
    json_ld("uploadDate"),
    json_ld("dateCreated"),
    microdata("uploaddate", "datecreated"),
)
SHOWN: tuple[Rule, ...] = (
    ("url", _in_path),
    ("html:dateline", lambda page: _near_headline(page, after=12, before=4)),
    ("html:time", _times),
)
GUESSED: tuple[Rule, ...] = (
    ("html:class", _marked),
    ("html:dateline", _opening_dates),
    ("html:text", lambda page: _near_headline(page, after=60, before=8)),
    ("html:text", _labelled),
    ("html:text", _only_dateline),
    meta("article:modified_time", "og:updated_time"),
    json_ld("dateModified"),
)


def published_at(page: Evidence) -> Found | None:
    read = partial(read_moment, day_first=_writes_day_first(page))
    if page.type == "discussion":
        post = FirstPost(page)
        if found := _most_exact(post.dates(), read):
            return found
        if not post.is_on_page:
            return first_match(page, STATED[:1], read)
    if page.type == "product" or is_standing(page):
        return _if_displayed(page, read)
    if found := _stated(page, read):
        return found
    if page.shows_others_work:
        return None
    return next((f for f in matches(page, SHOWN + GUESSED, read) if f.value > "1990"), None)


def _most_exact(candidates: Iterable[Found], read: Cleaner) -> Found | None:
    """The first date, with the time of day if a later candidate gives one."""
    dates = [Found(value, source) for text, source in candidates if (value := read(text))]
    return next((each for each in dates if "T" in each.value), next(iter(dates), None))


def _stated(page: Evidence, read: Cleaner) -> Found | None:
    found = first_match(page, STATED, read)
    local_day = found and _other_local_day(found.value)
    shown = first_match(page, SHOWN, read) if local_day else None
    return shown if shown and shown.value[:10] == local_day else found


def _if_displayed(page: Evidence, read: Cleaner) -> Found | None:
    """When a product or a standing page was set up counts only if readers see it."""
    if not (found := _stated(page, read)):
        return None if page.shows_others_work else first_match(page, SHOWN, read)
    day = date.fromisoformat(found.value[:10])
    lines = islice(_dated(page.outline.pieces[:100_000].split(BREAK)), 200)
    shown = (each for line in lines for order in (True, False) for each in dates_in(line, order))
    is_displayed = any(abs(each - day).days <= 1 for each in shown)
    return found if is_displayed else None


def _other_local_day(moment: str) -> str | None:
    """For a UTC time near midnight, the adjacent date, which may be the publisher's local one.

    Many publishing systems give times in UTC, whatever their own time zone.
    """
    if not moment.endswith("+00:00"):
        return None
    time = datetime.fromisoformat(moment)
    if 7 <= time.hour < 19 or "T00:00:00" in moment:
        return None
    return (time.date() + timedelta(days=1 if time.hour >= 19 else -1)).isoformat()


def _writes_day_first(page: Evidence) -> bool | None:
    found = language(page)
    tag = found.value if found else ""
    return None if tag in _YEAR_FIRST_OR_UNKNOWN else tag != "en-US"
