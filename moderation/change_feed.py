"""The change feed: a table that every process polls, to invalidate what it has cached."""

import random
import threading
import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from django.db.models import F, Q, Window
from django.db.models.functions import Lag
from django.dispatch import receiver
from django.utils import timezone

from backends.batches import delete_some
from backends.db import silence
from backends.outages import Unavailable
from backends.process import background
from moderation.models.changes import Change, committed

T = TypeVar("T")

POLL_SECONDS = 0.5
RELOAD_SECONDS = 3600  # A safety net for rows that were written without an announcement.
REPLAY = timedelta(minutes=10)  # Read at start, as no process may have applied it to the cache.
RETENTION = timedelta(days=1)
GAP_SECONDS = RETENTION.total_seconds()  # Then a missing id counts as rolled back.
SWEEP_BATCH = 5000

Listener = Callable[[set[str]], object]

_listeners: defaultdict[str, list[Listener]] = defaultdict(list)
_mirrors: list["Mirror[Any]"] = []


def listen(topic: str, listener: Listener) -> None:
    """`listener` gets the subjects that changed, possibly more than once, on any thread.

    It gets an empty set for a change that names no subject.
    """
    _listeners[topic].append(listener)


class Mirror(Generic[T]):
    """This process's copy of a table, kept current by its topic.

    `update` applies the rows that a change names to the copy, which other threads are reading.
    Without it, or if the change names no row, the whole table is loaded again.
    """

    def __init__(
        self,
        topic: str,
        load: Callable[[], T],
        update: Callable[[T, set[str]], object] | None = None,
    ) -> None:
        self._load, self._update = load, update
        self._copy: T | None = None
        self._missed: set[str] | None = None  # During a load: the rows that have changed since.
        self._load_lock = threading.Lock()  # Or a slow, older load could overwrite a newer one.
        self._update_lock = threading.Lock()
        _mirrors.append(self)
        listen(topic, self._note_change)

    def get(self) -> T:
        return self.reload() if self._copy is None else self._copy

    def reload(self, subjects: object = None) -> T:
        """Load the whole table. Meanwhile changes go on being applied to the old copy."""
        with self._load_lock:
            self._missed = set()
            copy = self._load()
            with self._update_lock:
                if self._update and self._missed:
                    self._update(copy, self._missed)
                self._copy, self._missed = copy, None
            return copy

    def drop(self) -> None:
        self._copy = None

    def _note_change(self, subjects: set[str]) -> None:
        if not (self._update and subjects):
            self.reload()
            return
        with self._update_lock:
            if self._missed is not None:
                self._missed |= subjects
            if self._copy is not None:
                self._update(self._copy, subjects)


class _Gap(NamedTuple):
    """A range of ids that were given out, but whose rows have not been seen."""

    first: int
    last: int
    until: float

    def without(self, ids: list[int]) -> Iterator["_Gap"]:
        """The parts that remain when the sorted `ids` are taken out."""
        inside = ids[bisect_left(ids, self.first) : bisect_right(ids, self.last)]
        for before, after in pairwise([self.first - 1, *inside, self.last + 1]):
            if after - before > 1:
                yield _Gap(before + 1, after - 1, self.until)


class FeedReader:
    """Reads each row once, in whatever order transactions commit.

    Ids are given out before commit, so a row can appear below one that was already read. Every
    unread id is therefore above `_highest` or in one of `_gaps`, and each poll asks for both.
    """

    def __init__(self) -> None:
        self.has_started = False
        self._highest = 0
        self._gaps: list[_Gap] = []
        self._lock = threading.Lock()

    def poll(self) -> None:
        with self._lock:
            self._poll()

    def _poll(self) -> None:
        if not self.has_started:
            self._start()
        now = time.monotonic()
        in_gaps = (Q(id__range=(gap.first, gap.last)) for gap in self._gaps)
        unread = Change.objects.filter(Q(*in_gaps, id__gt=self._highest, _connector=Q.OR))
        rows = list(unread.order_by("id").values_list("id", "topic", "subject"))
        silence.note_answer()
        subjects = defaultdict(set)
        for _, topic, subject in rows:
            subjects[topic].add(subject)
        for topic in subjects:
            if "" in subjects[topic]:
                _notify(topic, set())
            if named := subjects[topic] - {""}:
                _notify(topic, named)
        # Last, so that the rows are read again if a listener fails.
        self._mark_read([row_id for row_id, _, _ in rows], now)

    def _start(self) -> None:
        """Skip the old rows, but not the ids between them, which may yet be committed."""
        old = Change.objects.filter(made_at__lt=timezone.now() - REPLAY)
        self._highest = old.order_by("-id").values_list("id", flat=True).first() or 0
        steps = old.filter(id__lte=self._highest).annotate(
            previous=Window(Lag("id", default=0), order_by="id")
        )
        jumps = steps.filter(previous__lt=F("id") - 1).values_list("previous", "id")
        until = time.monotonic() + GAP_SECONDS
        self._gaps = [_Gap(before + 1, after - 1, until) for before, after in jumps]
        reload_mirrors()
        self.has_started = True

    def _mark_read(self, ids: list[int], now: float) -> None:
        gaps = [gap for gap in self._gaps if gap.until > now]
        if ids and ids[-1] > self._highest:
            gaps.append(_Gap(self._highest + 1, ids[-1], now + GAP_SECONDS))
            self._highest = ids[-1]
        self._gaps = [part for gap in gaps for part in gap.without(ids)]


follower = FeedReader()


@contextmanager
def following() -> Iterator[None]:
    """Poll the feed in the background while the block runs."""
    background.attempt(follower.poll)
    pause = RELOAD_SECONDS * random.uniform(0.75, 1.25)  # So that processes do not all at once.
    with (
        background.repeating(follower.poll, seconds=POLL_SECONDS),
        background.repeating(reload_mirrors, seconds=pause),
    ):
        yield


def catch_up() -> None:
    """Apply every change that is committed by now, for a caller that cannot wait for the poll."""
    follower.poll()


def require_mirrors() -> None:
    """Raise `Unavailable` until the mirrors are loaded. The event loop cannot load them itself."""
    if not follower.has_started:
        raise Unavailable("The database is down.")


def reload_mirrors() -> None:
    for mirror in _mirrors:
        mirror.reload()


def drop_mirrors() -> None:
    for mirror in _mirrors:
        mirror.drop()


def sweep(batch: int = SWEEP_BATCH) -> int:
    """Delete one batch of old rows, and return how many there were."""
    return delete_some(Change.objects.filter(made_at__lt=timezone.now() - RETENTION), batch)


@receiver(committed)
def _notify_this_process(topic: str, subjects: set[str], **kwargs: object) -> None:
    _notify(topic, subjects)


def _notify(topic: str, subjects: set[str]) -> None:
    for listener in _listeners[topic]:
        listener(subjects)
