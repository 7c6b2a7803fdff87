"""A page's own label and value pairs: `twitter:label1` with `twitter:data1`, and so on."""

import re
from collections.abc import Iterator
from decimal import Decimal

from fetcher.extraction.dates import read_moment
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.facts.durations import MINUTE, read_duration
from fetcher.extraction.facts.offers import read_stock
from fetcher.extraction.facts.prices import read_price
from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.page import MAX_LABEL, MAX_LABELS, Label, Page
from fetcher.extraction.text import letters, repaired

SOURCE = "twitter:label"
REPLIES = re.compile("replies|answers|comments", re.IGNORECASE)

_TAGS = [(f"twitter:label{number}", f"twitter:data{number}") for number in range(1, 9)]
_READING = re.compile(
    r"\bread(?:ing)?\b|les[ei]|lees|lezen|lect|lett|leitura|læse|läs|luku|czyt|čten|okuma|baca"
    r"|чтени|ανάγνωσ|קריאה|قراءة|読|阅读|閱讀",
    re.IGNORECASE,
)
_AUTHOR = re.compile("written by|author|by", re.IGNORECASE)
_RATING = re.compile("rat(?:ing|ed)|stars|score|bewertung", re.IGNORECASE)
_COUNTED = re.compile(r"[\d\s]*")


def pairs_of(page: Evidence) -> Iterator[tuple[str, str]]:
    for label_tag, value_tag in _TAGS:
        if label_tag in page.meta and value_tag in page.meta:
            label = repaired(page.meta[label_tag][0].rstrip(": "), MAX_LABEL)
            if label and (value := repaired(page.meta[value_tag][0], MAX_LABEL)):
                yield label, value


def reading_minutes(subject: Subject) -> tuple[int, str] | None:
    stated = [(value, SOURCE) for label, value in pairs_of(subject.page) if _READING.search(label)]
    if subject.type in ("article", "documentation"):
        stated += [(thing.text("timeRequired"), thing.source) for thing in subject.things]
    for text, source in stated:
        if text and (seconds := read_duration(text, MINUTE)):
            return max(1, round(seconds / MINUTE)), source
    return None


def left_over(evidence: Evidence, page: Page) -> list[Label]:
    """The first pairs that no other field of the page holds."""
    pairs = dict.fromkeys(pairs_of(evidence))
    return [Label(*pair) for pair in pairs if not _is_held(*pair, page)][:MAX_LABELS]


def _is_held(label: str, value: str, page: Page) -> bool:
    details = page.details
    texts = (
        page.author,
        page.site_name,
        page.title,
        details.place,
        *(page.author or "").split(","),
    )
    days = [moment[:10] for moment in (page.published_at, details.starts_at) if moment]
    return bool(
        _AUTHOR.fullmatch(label)  # Also a name that the author's rules refused.
        or (details.reading_minutes and _READING.search(label))
        or (details.replies is not None and REPLIES.fullmatch(label))
        or (details.rating and _RATING.search(label))
        or any(text and letters(text) == letters(value) for text in texts)
        or (details.availability and read_stock(value))
        or (details.duration and read_duration(value) == details.duration)
        or (days and (read_moment(value, None) or "")[:10] in days)
        or (details.price and _is_price(value, details.price.amount))
    )


def _is_price(value: str, amount: str) -> bool:
    price = None if _COUNTED.fullmatch(value) else read_price(value)
    return price is not None and Decimal(price.amount) == Decimal(amount)
