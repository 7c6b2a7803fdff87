"""Reading an account's events by cursor, and waiting for more. A cursor is an event's id."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.conf import settings

from backends import current
from backends.waiting import Watch
from backends.web.problems import Problem
from events.models import Event, SweepMark

CURSOR_EXPIRED = "cursor_expired"


class Page(NamedTuple):
    events: list[Event]
    cursor: int
    has_more: bool


class Newest(NamedTuple):
    version: int  # The id of the account's newest event.


def read(account_id: int, types: Collection[str], since: int | None, limit: int) -> Page:
    """The events after `since`, or without it the oldest that are kept.

    Events commit in id order, so none can appear behind a cursor.
    """
    later = Event.objects.filter(account=account_id, id__gt=since or 0).order_by("id")
    events = list(later[: limit + 1])
    # Read second, so that a sweep between the two queries is noticed.
    marks = SweepMark.objects.filter(account=account_id).values_list("event_id", flat=True)
    swept_to = marks.first() or 0
    if since is not None and since < swept_to:
        detail = (
            f"Events are kept for {settings.LINKCARD_EVENT_DAYS} days, and some after this cursor "
            "are gone. Ask again for the cards that you store, then read on without `since`."
        )
        raise Problem(410, detail, CURSOR_EXPIRED)
    if (
        since
        and not events
        and since > swept_to
        and not Event.objects.filter(id__gte=since).exists()
    ):
        detail = "This cursor is ahead of the feed, as after a restore. Read on without `since`."
        raise Problem(410, detail, CURSOR_EXPIRED)
    page = events[:limit]
    cursor = page[-1].pk if page else since or swept_to
    return Page([event for event in page if event.type in types], cursor, len(events) > limit)


def watch(account_id: int, cursor: int) -> Watch[Newest]:
    """What to wait on until the account has an event after the cursor."""
    ids = Event.objects.filter(account=account_id).order_by("-id").values_list("id", flat=True)
    return Watch(
        _topic_of(account_id),
        Newest(0),
        look=lambda: Newest(ids.first() or 0),
        is_final=lambda seen: seen.version > cursor,
        read_news=lambda news: Newest(int(news)) if news else None,
    )


def wake(newest: Mapping[int, int]) -> None:
    """Tell the waiting feeds of each account the id of its newest event."""
    for account_id, event_id in newest.items():
        current.wakeups().publish(_topic_of(account_id), b"%d" % event_id)


def _topic_of(account_id: int) -> str:
    return f"events:{account_id}"
