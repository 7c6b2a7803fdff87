"""Fetching many links from a command, a few at a time, so that no domain's queue overflows."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from django.conf import settings

from backends.queues import Priority
from fetcher import urls
from fetcher.failures import Failure
from fetcher.links import Link
from fetcher.spots import spots_of
from moderation import blocklist
from moderation.api.problems import Problem
from previews.cards import Answer, Terms
from previews.models import Card

WINDOW = 200
WINDOW_OF_A_DOMAIN = 20
LOOK_SECONDS = 0.05
PATIENCE_SECONDS = 120  # Longer than lost work takes to heal.

READY, TAKEN_DOWN = "ready", "taken down"
UNFINISHED = "not done: the site asked for a pause, or no worker is running"

Start = Callable[[Link, Terms], Answer]


class _Flight(NamedTuple):
    link: Link
    domain: str


def outcome_of(link: Link, card: Card | None) -> str:
    """In words, for a link whose fetch is over or is no longer waited for."""
    if blocklist.find(card.spots if card else spots_of(link.url)):
        return TAKEN_DOWN
    if card is None or card.lease:
        return UNFINISHED
    return f"failed: {Failure(card.failure).label}" if card.failure else READY


def run(links: Iterable[Link], start: Start) -> Iterator[str]:
    """Yields one outcome for each link. Users' own fetches go first."""
    window = _Window(links, start)
    while window.waiting or window.flying:
        yield from window.fill()
        landed = list(window.land())
        yield from landed
        if not landed:
            time.sleep(LOOK_SECONDS)


class _Window:
    def __init__(self, links: Iterable[Link], start: Start) -> None:
        self.waiting: dict[str, deque[Link]] = {}
        self.flying: dict[str, _Flight] = {}
        self._start = start
        # Background work may fill half a queue, and redirects can lead all of it to one domain.
        self._size = max(1, min(WINDOW, settings.LINKCARD_QUEUE_SIZE // 2))
        self._moved_at: dict[str, float] = {}
        for link in links:
            self.waiting.setdefault(urls.domain_at(link.url), deque()).append(link)

    def fill(self) -> Iterator[str]:
        """Yields the outcomes of links that need no place."""
        load = Counter(flight.domain for flight in self.flying.values())
        emptied = []
        for domain, queue in self.waiting.items():
            room = min(self._size - len(self.flying), WINDOW_OF_A_DOMAIN - load[domain], len(queue))
            for _ in range(room):
                yield from self._launch(queue.popleft(), domain)
            if not queue:
                emptied.append(domain)
            if len(self.flying) >= self._size:
                break
        for domain in emptied:
            del self.waiting[domain]

    def land(self) -> Iterator[str]:
        rows = Card.objects.filter(key__in=self.flying).defer("content", "layers")
        busy = set(rows.exclude(lease="").values_list("key", flat=True))
        cards, now = rows.in_bulk(self.flying.keys() - busy), time.monotonic()
        for key, (link, domain) in list(self.flying.items()):
            if key not in busy:
                self._moved_at[domain] = now
                del self.flying[key]
                yield outcome_of(link, cards.get(key))
            elif now - self._moved_at[domain] > PATIENCE_SECONDS:
                del self.flying[key]
                yield from [UNFINISHED] * (1 + len(self.waiting.pop(domain, ())))

    def _launch(self, link: Link, domain: str) -> Iterator[str]:
        try:
            link = self._start(link, Terms(priority=Priority.BACKGROUND)).link
        except Problem as problem:  # A short link of ours that leads nowhere.
            yield f"failed: {problem.detail}"
            return
        if link.key in self.flying:
            yield "the same as another link"
        else:
            self.flying[link.key] = _Flight(link, domain)
            self._moved_at[domain] = time.monotonic()
