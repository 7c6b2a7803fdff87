"""How long a card stays fresh."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from fetcher import urls
from fetcher.failures import Failure
from moderation import rules
from moderation.models.rules import MAX_LIFETIME

USUAL = timedelta(hours=24)
NEWS = timedelta(hours=2)  # Headlines and pictures are often changed on a story's first day.
NEWS_AGE = timedelta(hours=36)  # Covers a bare date, which is read as midnight.
FAILURE = timedelta(minutes=5)
BUSY = timedelta(seconds=30)  # Our own queue was full; the site did nothing wrong.
LONGEST = MAX_LIFETIME
LONGEST_IMAGE_PAUSE = timedelta(hours=3)


def of_page(url: str, published_at: str | None, now: datetime) -> timedelta:
    if chosen := rules.policy_for(urls.host_of(url)).lifetime:
        return min(chosen, LONGEST)
    return NEWS if _is_news(published_at or "", now) else USUAL


def of_failure(failure: str) -> timedelta:
    return BUSY if failure == Failure.BUSY else FAILURE


def image_pause(card_age: timedelta) -> timedelta:
    """The wait before a failed image is tried again. It doubles, as each wait adds to the age."""
    return min(FAILURE + card_age, LONGEST_IMAGE_PAUSE)


def _is_news(published_at: str, now: datetime) -> bool:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(published_at)
        return abs(now - moment.replace(tzinfo=moment.tzinfo or UTC)) < NEWS_AGE
    return False
