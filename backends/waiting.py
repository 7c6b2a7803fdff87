"""Waits for another process's work, using wake-up messages with polling as the fallback."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from cachetools import FIFOCache

from backends import current, shares
from backends.db import threads
from backends.outages import Unavailable

T = TypeVar("T")  # An object with an increasing `version`, or None.

LOOK_SECONDS = 1
BLOCKING_LOOK_SECONDS = 0.05
MAX_WAITING = 16_000  # Below the limit on connections, which leaves room for quick requests.
WAKE_BATCH = 50  # Yield to the event loop after waking this many waiters.


@dataclass(frozen=True)
class Fallback(Generic[T]):
    """What to wait for instead, if a watch ends on a value that `is_needed` accepts."""

    is_needed: Callable[[T], bool]
    start: Callable[[], "Watch[T]"]  # May block on the database.


@dataclass(eq=False)
class Watch(Generic[T]):
    """A value to wait for. `look` polls it, and `read_news` decodes it from a wake-up message.

    All watches of one topic must poll the same value.
    """

    topic: str
    latest: T
    look: Callable[[], T]  # May block on the database.
    is_final: Callable[[T], bool]
    read_news: Callable[[bytes], T | None] = lambda news: None
    fallback: Fallback[T] | None = None

    @property
    def is_done(self) -> bool:
        return self.is_final(self.latest)

    @property
    def needs_fallback(self) -> bool:
        return bool(self.fallback and self.is_done and self.fallback.is_needed(self.latest))

    def fall_back(self) -> None:
        """If the fallback is needed, start it and become its watch."""
        if self.fallback and self.needs_fallback:
            vars(self).update(vars(self.fallback.start()))


def block(watches: Sequence[Watch[Any]], seconds: float) -> None:
    """Poll on this thread until done or timed out. For commands; a web process uses `waiters`."""
    deadline = time.monotonic() + seconds
    while (unfinished := [w for w in watches if not w.is_done]) and time.monotonic() < deadline:
        time.sleep(BLOCKING_LOOK_SECONDS)
        for watch in unfinished:
            watch.latest = watch.look()
            watch.fall_back()


@dataclass
class _Topic:
    latest: Any
    waiting: dict[Watch[Any], asyncio.Future[None]] = field(default_factory=dict)
    news: bytes = b""
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] | None = None


class Waiters:
    """The waiting requests of this process. All waiters for a topic share one polling task."""

    def __init__(self) -> None:
        self._topics: dict[str, _Topic] = {}
        self._places = shares.Shared("waiting_requests", MAX_WAITING)
        # A message can arrive just before a request starts to wait for it.
        self._early_messages: FIFOCache[str, bytes] = FIFOCache(1000)

    def listen(self) -> Callable[[], None]:
        """Subscribe to wake-ups on the running loop. Returns the function that unsubscribes."""
        loop = asyncio.get_running_loop()

        def on_message(topic: str, news: bytes) -> None:
            loop.call_soon_threadsafe(self._wake, topic, news)

        return current.wakeups().subscribe(on_message)

    def latest(self, topic: str) -> Any:
        """The topic's last known value, or None if nobody is waiting for it."""
        watched = self._topics.get(topic)
        return watched.latest if watched else None

    async def wait(self, watches: Sequence[Watch[Any]], seconds: float) -> None:
        """Wait for all watches. A caller past its share of waiting requests returns at once."""
        owner = shares.claimant.get().owner
        unfinished = [watch for watch in watches if not watch.is_done]
        if not unfinished or not self._places.take(owner):
            return
        try:
            if any(watch.fallback for watch in unfinished):
                await asyncio.gather(*(self._wait_with_fallback(w, seconds) for w in unfinished))
            else:
                await self._wait(unfinished, seconds)
        finally:
            self._places.give_back(owner)

    async def _wait_with_fallback(self, watch: Watch[Any], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        await self._wait([watch], seconds)
        if watch.needs_fallback:
            with suppress(Unavailable):
                await threads.query(watch.fall_back)
            await self._wait([watch], max(0, deadline - time.monotonic()))

    async def _wait(self, watches: Sequence[Watch[Any]], seconds: float) -> None:
        joined = [(self._join(watch), watch) for watch in watches if not watch.is_done]
        if not joined:
            return
        try:
            await asyncio.wait([topic.waiting[watch] for topic, watch in joined], timeout=seconds)
        finally:
            for topic, watch in joined:
                topic.waiting.pop(watch, None)

    def _join(self, watch: Watch[Any]) -> _Topic:
        topic = self._topics.get(watch.topic)
        if topic is None:
            topic = self._topics[watch.topic] = _Topic(watch.latest)
            topic.task = asyncio.create_task(self._poll(topic, watch))
            if watch.topic in self._early_messages:
                self._wake(watch.topic, self._early_messages.pop(watch.topic))
        topic.waiting[watch] = asyncio.get_running_loop().create_future()
        return topic

    def _wake(self, name: str, news: bytes) -> None:
        if topic := self._topics.get(name):
            topic.news = news
            topic.woken.set()
        else:
            self._early_messages[name] = news

    async def _poll(self, topic: _Topic, first: Watch[Any]) -> None:
        try:
            while topic.waiting:
                timer = asyncio.get_running_loop().call_later(LOOK_SECONDS, topic.woken.set)
                await topic.woken.wait()
                timer.cancel()
                topic.woken.clear()
                news, topic.news = topic.news, b""
                with suppress(Unavailable):
                    seen = first.read_news(news) or await threads.query(first.look)
                    topic.latest = _newer(topic.latest, seen)
                    await self._notify(topic)
        finally:
            del self._topics[first.topic]

    async def _notify(self, topic: _Topic) -> None:
        notified: set[Watch[Any]] = set()
        while remaining := topic.waiting.keys() - notified:  # More may join between batches.
            for number, watch in enumerate(remaining, start=1):
                watch.latest = _newer(watch.latest, topic.latest)
                if watch.is_done and (waiter := topic.waiting.pop(watch, None)):
                    waiter.set_result(None)
                if number % WAKE_BATCH == 0:
                    await asyncio.sleep(0)
            notified |= remaining


def _newer(known: Any, seen: Any) -> Any:
    """Pick the higher version, since messages and polls can race. None means deleted."""
    return known if known and seen and known.version > seen.version else seen


waiters = Waiters()
