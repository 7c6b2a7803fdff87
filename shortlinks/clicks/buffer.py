"""Counts clicks in a bounded in-memory buffer, which a thread flushes to the database."""

import functools
import re
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.conf import settings
from prometheus_client import Counter

from backends.batches import batched
from backends.process import background
from shortlinks.clicks import devices, ledger
from shortlinks.clicks.ledger import Batch, Kind
from shortlinks.clicks.user_agents import PERSON, Agent

FLUSH_SECONDS = 2
KINDS_PER_BATCH = 5000
MAX_DETAILED_KINDS = 50_000
MAX_KINDS = 200_000

DROPPED = Counter(
    "linkcard_clicks_dropped",
    "Clicks that were dropped, or lost their details, because the buffer was full",
    ["what"],
)
DROPPED_CLICKS, DROPPED_DETAILS = DROPPED.labels("click"), DROPPED.labels("details")
FLUSHED = Counter("linkcard_clicks_flushed", "Clicks that reached the database")

_HOST = re.compile(rb"[a-z][a-z0-9+.-]*://(?:www\.)?([a-z0-9_.-]{1,253})(?::\d*)?(?:[/?#]|$)")
_COUNTRIES = {
    spelt: code.decode()
    for code in (bytes([a, b]) for a in range(65, 91) for b in range(65, 91))
    for spelt in (code, code.lower())
    if code != b"XX"  # Cloudflare's "unknown".
}


class Buffer:
    def __init__(self, max_detailed: int = MAX_DETAILED_KINDS, most: int = MAX_KINDS) -> None:
        self._max_detailed, self._most = max_detailed, most
        self._counts: dict[Kind, int] = {}
        self._lock = threading.Lock()  # Never held while waiting for anything.
        self._unsent: deque[Batch] = deque()

    def add(self, kind: Kind) -> None:
        with self._lock:
            counts = self._counts
            if kind in counts:
                counts[kind] += 1
            elif len(counts) < self._max_detailed:
                counts[kind] = 1
            else:
                self._add_without_details(kind)

    def flush(self) -> None:
        """Write the counts. A failed batch is retried, with the same id, before any new one."""
        self._send()
        with self._lock:
            counts, self._counts = self._counts, {}
        # In order of link, a batch touches few pages of each table. The newest go first, because
        # they win ties among a day's leaders, and so spare later batches the comparison.
        in_order = sorted(counts.items(), key=lambda each: each[0][0], reverse=True)
        self._unsent.extend(map(Batch.of, batched(in_order, KINDS_PER_BATCH)))
        self._send()

    def _send(self) -> None:
        while self._unsent:
            ledger.record(self._unsent[0])
            FLUSHED.inc(self._unsent.popleft().clicks)

    def _add_without_details(self, kind: Kind) -> None:
        bare = (*kind[:3], "", "")
        if bare not in self._counts and len(self._counts) >= self._most:
            DROPPED_CLICKS.inc()
            return
        self._counts[bare] = self._counts.get(bare, 0) + 1
        if any(kind[3:]):
            DROPPED_DETAILS.inc()


pending = Buffer()
_country_header = settings.LINKCARD_COUNTRY_HEADER.lower().encode()


def count(link_id: int, agent: Agent, headers: Mapping[bytes, bytes], variant: str = "") -> None:
    """Count one click. Its details are kept only for people."""
    day = int(time.time()) // 86_400
    if agent is not PERSON:
        pending.add((link_id, day, True, "", ""))
        return
    referrer = headers.get(b"referer")
    host = referring_host(referrer[:300]) if referrer else ""
    device, browser = devices.families(headers.get(b"user-agent", b""))
    pending.add((link_id, day, False, host, country_in(headers), device, browser, variant))


def country_in(headers: Mapping[bytes, bytes]) -> str:
    """The visitor's country as the CDN gives it, or ""."""
    return _COUNTRIES.get(headers.get(_country_header, b""), "")


@functools.lru_cache(maxsize=2048)
def referring_host(referrer: bytes) -> str:
    match = _HOST.match(referrer.lower())
    return match[1].decode() if match else ""


@contextmanager
def flushing() -> Iterator[None]:
    """Flush the buffer periodically in the background, and once more at exit."""
    with background.repeating(pending.flush, seconds=FLUSH_SECONDS, and_at_exit=True):
        yield
