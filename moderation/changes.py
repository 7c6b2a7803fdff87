"""Carries staff decisions to every process, through a table that each of them polls."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Generic, TypeVar

from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone

from backends import background, database
from backends.batches import delete_some
from backends.outages import Unavailable
from moderation.models.changes import Change, committed

T = TypeVar("T")

POLL_SECONDS = 0.5
GAP_SECONDS = 600  # How long a skipped id may still turn out to be a slow transaction.
MAX_GAPS = 500
REPLAY = timedelta(minutes=10)  # A new process may find a cache that nobody was minding.
RETENTION = timedelta(days=1)
SWEEP_BATCH = 5000

Listener = Callable[[set[str]], object]

_listeners: defaultdict[str, list[Listener]] = defaultdict(list)
_mirrors: list["Mirror[Any]"] = []


def listen(topic: str, listener: Listener) -> None:
    """`listener` gets the subjects that changed, possibly more than once, on any thread."""
    _listeners[topic].append(listener)


class Mirror(Generic[T]):
    """This process's copy of a small table, rebuilt when its topic changes."""

    def __init__(self, topic: str, load: Callable[[], T]) -> None:
        self._load = load
        self._copy: T | None = None
        self._lock = threading.Lock()
        _mirrors.append(self)
        listen(topic, self.reload)

    def get(self) -> T:
        return self.reload() if self._copy is None else self._copy

    def reload(self, subjects: object = None) -> T:
        with self._lock:  # Or a slow, older load could finish last.
            self._copy = self._load()
            return self._copy

    def drop(self) -> None:
        self._copy = None


class Follower:
    """Reads each row once. Ids are given out before commit, so gaps are looked at again."""

    def __init__(self) -> None:
        self.has_started = False
        self._highest = 0
        self._gaps: dict[int, float] = {}

    def poll(self) -> None:
        if not self.has_started:
            self._start()
        now = time.monotonic()
        self._gaps = {gap: until for gap, until in self._gaps.items() if until > now}
        unread = Change.objects.filter(Q(id__gt=self._highest) | Q(id__in=list(self._gaps)))
        rows = list(unread.order_by("id").values_list("id", "topic", "subject"))
        database.note_answer()
        subjects = defaultdict(set)
        for _, topic, subject in rows:
            subjects[topic].add(subject)
        for topic in subjects:
            _tell(topic, subjects[topic] - {""})
        for row_id, _, _ in rows:  # Only now, so that a failed listener gets them again.
            self._mark_read(row_id, now)

    def _start(self) -> None:
        old = Change.objects.filter(made_at__lt=timezone.now() - REPLAY)
        self._highest = old.order_by("-id").values_list("id", flat=True).first() or 0
        for mirror in _mirrors:
            mirror.reload()
        self.has_started = True

    def _mark_read(self, row_id: int, now: float) -> None:
        self._gaps.pop(row_id, None)
        for gap in range(max(self._highest + 1, row_id - MAX_GAPS), row_id):
            self._gaps[gap] = now + GAP_SECONDS
        self._highest = max(self._highest, row_id)


follower = Follower()


@contextmanager
def following() -> Iterator[None]:
    background.attempt(follower.poll)
    with background.repeating(follower.poll, seconds=POLL_SECONDS):
        yield


def require_mirrors() -> None:
    """For the event loop, where a mirror cannot be loaded on demand."""
    if not follower.has_started:
        raise Unavailable("The database is down.")


def drop_mirrors() -> None:
    for mirror in _mirrors:
        mirror.drop()


def sweep(batch: int = SWEEP_BATCH) -> int:
    """Returns how many rows went."""
    return delete_some(Change.objects.filter(made_at__lt=timezone.now() - RETENTION), batch)


@receiver(committed)
def _tell_this_process(topic: str, subjects: set[str], **kwargs: object) -> None:
    _tell(topic, subjects)


def _tell(topic: str, subjects: set[str]) -> None:
    for listener in _listeners[topic]:
        listener(subjects)
