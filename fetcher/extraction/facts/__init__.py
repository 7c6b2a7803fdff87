"""What a page's main thing is, and what the page states about it: price, rating, time, place."""

from collections.abc import Callable
from typing import Any

from fetcher.extraction.facts import durations, events, labels, offers, playable, ratings, replies
from fetcher.extraction.facts.sensitive import sensitive
from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.page import Details, Page

# Each gives its detail's value and the source of it, or None.
DETAIL_RULES: dict[str, Callable[[Subject], tuple[Any, str] | None]] = {
    "price": offers.price,
    "availability": offers.availability,
    "rating": ratings.rating,
    "duration": durations.duration,
    "reading_minutes": labels.reading_minutes,
    "starts_at": events.starts_at,
    "ends_at": events.ends_at,
    "place": events.place,
    "replies": replies.replies,
}


def add_to(page: Page, subject: Subject) -> None:
    """Set the page's type and facts. Its other fields must be set, since labels repeat them."""
    if subject.type:
        page.type, page.sources["type"] = subject.type, subject.source
    details = {}
    for name, rule in DETAIL_RULES.items():
        if found := rule(subject):
            details[name], page.sources[name] = found
    if details:
        page.details = Details(**details)
    if file := playable.media(subject):
        page.media, page.sources["media"] = file
    if source := sensitive(subject):
        page.sensitive, page.sources["sensitive"] = True, source
    if pairs := labels.left_over(subject.page, page):
        page.labels, page.sources["labels"] = pairs, labels.SOURCE
