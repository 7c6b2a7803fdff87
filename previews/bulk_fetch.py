"""Fetching many links from a command, a few at a time, so that no domain's queue overflows."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from django.conf import settings

from backends.queues import Priority
from backends.web.problems import Problem
from fetcher import urls
from fetcher.failures import describe
from fetcher.links import Link
from fetcher.match_keys import match_keys_of
from moderation import blocklist
from previews.cards import PendingCard, RequestOptions
from previews.models import Card

WINDOW = 200  # The most fetches in progress at once.
WINDOW_OF_A_DOMAIN = 20
LOOK_SECONDS = 0.05  # How often the card table is polled.
PATIENCE_SECONDS = 120  # Timeout of a domain without progress. Lost work is requeued sooner.

READY, TAKEN_DOWN = "ready", "taken down"
UNFINISHED = "not done: the site asked for a pause, or no worker is running"

Start = Callable[[Link, RequestOptions], PendingCard]


class _Fetch(NamedTuple):
    link: Link
    domain: str


def outcome_of(link: Link, card: Card | None) -> str:
    """Describe the outcome of a fetch that has ended, or that we have stopped waiting for."""
    if blocklist.find(card.spots if card else match_keys_of(link.url)):
        return TAKEN_DOWN
    if card is None or card.lease:
        return UNFINISHED
    return f"failed: {describe(card.failure, card.http_status)[:-1]}" if card.failure else READY


def run(links: Iterable[Link], start: Start) -> Iterator[str]:
    """Fetch the links at background priority, and yield one outcome for each."""
    window = _Window(links, start)
    while window.waiting or window.running:
        yield from window.fill()
        finished = list(window.poll())
        yield from finished
        if not finished:
            time.sleep(LOOK_SECONDS)


class _Window:
    """Limits the fetches in progress, in total and for each domain."""

    def __init__(self, links: Iterable[Link], start: Start) -> None:
        self.waiting: dict[str, deque[Link]] = {}
        self.running: dict[str, _Fetch] = {}
        self._start = start
        # Background work may fill half a queue, and redirects can lead all of it to one domain.
        self._size = max(1, min(WINDOW, settings.LINKCARD_QUEUE_SIZE // 2))
        self._progress_at: dict[str, float] = {}
        for link in links:
            self.waiting.setdefault(urls.domain_at(link.url), deque()).append(link)

    def fill(self) -> Iterator[str]:
        """Start fetches while there is room. Yields the outcomes of invalid and repeated links."""
        load = Counter(fetch.domain for fetch in self.running.values())
        emptied = []
        for domain, queue in self.waiting.items():
            room = min(
                self._size - len(self.running), WINDOW_OF_A_DOMAIN - load[domain], len(queue)
            )
            for _ in range(room):
                yield from self._start_fetch(queue.popleft(), domain)
            if not queue:
                emptied.append(domain)
            if len(self.running) >= self._size:
                break
        for domain in emptied:
            del self.waiting[domain]

    def poll(self) -> Iterator[str]:
        """Yield the outcomes of fetches that have finished or timed out."""
        rows = Card.objects.filter(key__in=self.running).defer("content", "layers")
        busy = set(rows.exclude(lease="").values_list("key", flat=True))
        cards, now = rows.in_bulk(self.running.keys() - busy), time.monotonic()
        for key, (link, domain) in list(self.running.items()):
            if key not in busy:
                self._progress_at[domain] = now
                del self.running[key]
                yield outcome_of(link, cards.get(key))
            elif now - self._progress_at[domain] > PATIENCE_SECONDS:
                del self.running[key]
                yield from [UNFINISHED] * (1 + len(self.waiting.pop(domain, ())))

    def _start_fetch(self, link: Link, domain: str) -> Iterator[str]:
        try:
            link = self._start(link, RequestOptions(priority=Priority.BACKGROUND)).link
        except Problem as problem:  # A short link of ours that leads nowhere.
            yield f"failed: {problem.detail}"
            return
        if link.key in self.running:
            yield "the same as another link"
        else:
            self.running[link.key] = _Fetch(link, domain)
            self._progress_at[domain] = time.monotonic()
