"""Connections that a process keeps open for its next request to the same site."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from fetcher.egress import tls, wire
from fetcher.egress.ip_policy import IPPolicy
from fetcher.egress.limits import MeteredSocket

IDLE_SECONDS = 2.0  # Less than the five after which many servers hang up.
MAX_IDLE = 200
# Past any of these a connection is closed, so that a whole fetch always fits in the proxy's caps.
MAX_AGE_SECONDS = 12.0
MAX_RECEIVED_BYTES = 1536 * 1024
MAX_SENT_BYTES = 32 * 1024


class Route(NamedTuple):
    """Where a connection leads and what it was checked against. Only an equal route reuses it."""

    domain: str
    secure: bool
    host: str
    port: int
    policy: IPPolicy
    proxy: str | None
    authorities: str | None
    intermediates: tls.Intermediates


@dataclass(eq=False)
class Connection:
    route: Route
    socket: MeteredSocket
    secured: wire.TLSSocket | None = None
    opened_at: float = field(default_factory=time.monotonic)

    @property
    def is_worn_out(self) -> bool:
        return (
            time.monotonic() - self.opened_at > MAX_AGE_SECONDS
            or self.socket.received > MAX_RECEIVED_BYTES
            or self.socket.sent > MAX_SENT_BYTES
        )

    @property
    def is_quiet(self) -> bool:
        """False if the site has hung up, or has sent something that no request asked for."""
        return not (self.socket.is_readable or (self.secured and self.secured.has_unread))


class Pool:
    """Counts each domain's connections, idle or in use. Every `take` needs one `give_back`."""

    def __init__(self) -> None:
        self._in_use: Counter[str] = Counter()
        self._idle: dict[str, list[Connection]] = {}  # By domain, the longest idle first.
        self._expiries: dict[Connection, float] = {}  # The earliest first.
        self._lock = threading.Lock()
        self._has_reaper = False

    def take(self, route: Route, slots: int) -> Connection | None:
        """An idle connection, or None once a new one fits in the domain's slots.

        A caller without `slots` never gets a connection that was used before.
        """
        domain = route.domain
        with self._lock:
            self._in_use[domain] += 1
            for connection in self._idle.get(domain, [])[::-1] if slots else ():
                if connection.route == route:
                    self._remove(connection)
                    if connection.is_quiet and not connection.is_worn_out:
                        return connection
                    connection.socket.close()
            while (idle := self._idle.get(domain)) and len(idle) + self._in_use[domain] > slots:
                self._close(idle[0])
        return None

    def give_back(self, route: Route, reusable: Connection | None) -> None:
        with self._lock:
            self._in_use[route.domain] -= 1
            if not self._in_use[route.domain]:
                del self._in_use[route.domain]
            if reusable:
                self._keep(reusable)

    def _keep(self, connection: Connection) -> None:
        self._idle.setdefault(connection.route.domain, []).append(connection)
        self._expiries[connection] = time.monotonic() + IDLE_SECONDS
        if len(self._expiries) > MAX_IDLE:
            self._close(next(iter(self._expiries)))
        if not self._has_reaper:
            self._has_reaper = True
            threading.Thread(target=self._reap, name="connections", daemon=True).start()

    def _reap(self) -> None:
        """Close expired connections, until none is idle."""
        while True:
            time.sleep(IDLE_SECONDS / 8)
            with self._lock:
                now = time.monotonic()
                for connection in [each for each, end in self._expiries.items() if end <= now]:
                    self._close(connection)
                if not self._expiries:
                    self._has_reaper = False
                    return

    def _close(self, connection: Connection) -> None:
        self._remove(connection)
        connection.socket.close()

    def _remove(self, connection: Connection) -> None:
        domain = connection.route.domain
        del self._expiries[connection]
        self._idle[domain].remove(connection)
        if not self._idle[domain]:
            del self._idle[domain]


pool = Pool()
