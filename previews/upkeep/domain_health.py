"""Fetch statistics for each domain. They are buffered in memory, so a save costs no query."""

import threading
from collections import Counter
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, timedelta

from cachetools import LRUCache
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from backends.batches import batched, delete_some
from backends.process import background
from fetcher.failures import Failure
from fetcher.links import digest
from moderation import blocklist
from moderation.models import Change
from previews.models import Card, DomainHealth

TOPIC = "health"  # Announce the digest of a domain to have every process drop its tally.

FLUSH_SECONDS = 10
MAX_DOMAINS = 20_000  # Between two flushes.
SLOW_SECONDS = 2
ABSENCE = "There is no "  # Starts the warnings about a missing tag, as opposed to a broken one.

COUNTS = ("fetches", "failures", "milliseconds", "slow", "redirected", "malformed", "repeats")


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    repeated_image: str = ""


_tallies: dict[str, _Tally] = {}
# The hash of the first page that used an image, by domain and image.
_first_pages: LRUCache[tuple[str, str], int] = LRUCache(20_000)
_lock = threading.Lock()


def note(card: Card) -> None:
    """Count a finished fetch for the domain where it ended, after redirects."""
    if not blocklist.current().is_empty and blocklist.find(card.spots):
        return
    domain = card.final_domain or card.domain
    with _lock:
        if domain not in _tallies:
            if len(_tallies) >= MAX_DOMAINS:
                return
            _tallies[domain] = _Tally()
        _add(_tallies[domain], card, domain)


def flush() -> None:
    with _lock:
        tallies = _tallies.copy()
        _tallies.clear()
    for domains in batched(sorted(tallies)):  # Sorted, so that two flushes cannot deadlock.
        _write(timezone.now().date(), {domain: tallies[domain] for domain in domains})


def flushing() -> AbstractContextManager[None]:
    return background.repeating(flush, seconds=FLUSH_SECONDS, and_at_exit=True)


def sweep(batch: int = 5000) -> int:
    oldest_kept = timezone.now().date() - timedelta(days=settings.LINKCARD_HEALTH_DAYS)
    return delete_some(DomainHealth.objects.filter(day__lt=oldest_kept), batch)


def erase(domains: Collection[str]) -> None:
    for batch in batched(domains):
        DomainHealth.objects.filter(domain__in=batch).delete()
        Change.announce(TOPIC, *map(digest, batch))


def forget(digests: set[str]) -> None:
    with _lock:
        for domain in [each for each in _tallies if digest(each) in digests]:
            del _tallies[domain]


def _add(tally: _Tally, card: Card, domain: str) -> None:
    counts = tally.counts
    counts["fetches"] += 1
    counts["milliseconds"] += round(card.fetch_seconds * 1000)
    counts["slow"] += card.fetch_seconds > SLOW_SECONDS
    counts["redirected"] += len(card.visited) > 1
    if card.failure:
        counts["failures"] += 1
        counts["malformed"] += card.failure == Failure.UNREADABLE
        tally.reasons[str(card.failure)] += 1
        return
    counts["malformed"] += any(not w.startswith(ABSENCE) for w in card.content.get("warnings", ()))
    if card.picture:
        image, page = card.picture["key"], card.visited[-1].partition("?")[0]
        if _first_pages.setdefault((domain, image), hash(page)) != hash(page):
            counts["repeats"] += 1
            tally.repeated_image = image


@transaction.atomic
def _write(day: date, tallies: dict[str, _Tally]) -> None:
    table = DomainHealth.objects
    table.bulk_create((DomainHealth(day=day, domain=d) for d in tallies), ignore_conflicts=True)
    rows = list(table.select_for_update().filter(day=day, domain__in=tallies).order_by("domain"))
    for row in rows:
        tally = tallies[row.domain]
        for name, count in tally.counts.items():
            setattr(row, name, getattr(row, name) + count)
        row.reasons = dict(Counter(row.reasons) + tally.reasons)
        row.repeated_image = tally.repeated_image or row.repeated_image
    changed = [*COUNTS, "reasons", "repeated_image"]  # `bulk_update` is many times slower.
    table.bulk_create(rows, update_conflicts=True, unique_fields=["pk"], update_fields=changed)
