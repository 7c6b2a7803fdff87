"""What people think of the page's main thing, on average. One review's stars are no rating."""

import re

from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.facts.things import read_count
from fetcher.extraction.page import Rating

_NUMBER = r"([0-9]{1,3}(?:[.,][0-9]{1,20})?)(?![0-9])"
_RATING = re.compile(rf"{_NUMBER}\s*(?:(%)|(?:/|out of|of|von|sur|de|su|van|av)\s*{_NUMBER})?")
_USUAL_BEST = "5"


def rating(subject: Subject) -> tuple[Rating, str] | None:
    for thing in subject.things:
        for stated in thing.parts("aggregateRating", "AggregateRating"):
            count = stated.number("ratingCount") or stated.number("reviewCount", "ratingCount")
            if found := _rating(stated.text("ratingValue"), stated.text("bestRating"), count):
                return found, thing.source
    if "og:rating" not in subject.page.meta:
        return None
    value, best, votes = (
        "".join(subject.page.metas(f"og:rating{part}")[:1]) for part in ("", "_scale", "_count")
    )
    found = _rating(value.strip(), best, read_count(votes))
    return (found, "og:rating") if found else None


def _rating(text: str, scale: str, count: int | None) -> Rating | None:
    """None if nobody has rated it yet, or if the value is off its scale."""
    if not (match := _RATING.match(text)) or count == 0:
        return None
    top = _RATING.match("100" if match[2] else match[3] or scale or _USUAL_BEST)
    value, best = round(_number(match[1]), 2), _number(top[1]) if top else 0
    return Rating(value, int(best), count) if 0 < value <= int(best) <= 100 else None


def _number(text: str) -> float:
    return float(text.replace(",", "."))
