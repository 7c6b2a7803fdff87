"""When and where an event is, and where a job is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from fetcher.extraction.dates import read_moment
from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.facts.things import Thing
from fetcher.extraction.fields.rules import Found
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import repaired

_LOCAL_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?", re.ASCII)


def starts_at(subject: Subject) -> Found | None:
    return _moment(subject, "startDate", "event:start_time")


def ends_at(subject: Subject) -> Found | None:
    end = _moment(subject, "endDate", "event:end_time")
    start = end and starts_at(subject)
    return None if end and start and end.value[:10] < start.value[:10] else end


def place(subject: Subject) -> Found | None:
    if subject.type not in ("event", "job"):
        return None
    for thing in subject.things:
        for text in _place_names(thing):
            if "://" not in text and (name := repaired(text, MAX_NAME)):
                return Found(name, thing.source)
    return None


def _moment(subject: Subject, key: str, tag: str) -> Found | None:
    if subject.type != "event":
        return None
    stated = [(thing.text(key), thing.source) for thing in subject.things]
    for text, source in (*stated, *((text, tag) for text in subject.page.metas(tag)[:1])):
        if moment := read_moment(text, None):
            with suppress(ValueError):
                if _LOCAL_TIME.fullmatch(text):  # Without an offset, it is the time at the venue.
                    moment = datetime.fromisoformat(text).isoformat(timespec="seconds")
            return Found(moment, source)
    return None


def _place_names(thing: Thing) -> Iterator[str]:
    """Venues' names, and then their towns."""
    places = list(thing.parts("location", "jobLocation"))
    places.sort(key=lambda each: "virtuallocation" in each.types)
    yield from (each.text("name") for each in places)
    yield from (name for name in thing.values("location", "jobLocation") if isinstance(name, str))
    for each in places:
        yield from (address.text("addressLocality") for address in (*each.parts("address"), each))
        yield from (address for address in each.values("address") if isinstance(address, str))
