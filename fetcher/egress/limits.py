"""A fetch's time and byte limits, and a socket that enforces them."""

import select
import socket
import time
from dataclasses import dataclass
from typing import Any

from fetcher.failures import Failure, FetchError

CONNECT_SECONDS = 3.0
MAX_HEAD_BYTES = 256 * 1024  # Certificates and headers: all that comes before the body.


class Deadline:
    """A point on the monotonic clock by which an operation must finish."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.remaining == 0

    def timeout(self) -> float:
        """The time left for a blocking call. Never zero, which means non-blocking to a socket."""
        if remaining := self.remaining:
            return remaining
        raise FetchError(Failure.TIMEOUT)


@dataclass
class TransferLimits:
    """The deadline and byte cap of one request, and the bytes received so far."""

    deadline: Deadline
    max_bytes: int = MAX_HEAD_BYTES
    received: int = 0

    def spend(self, count: int) -> None:
        self.received += count
        if self.received > self.max_bytes:
            raise FetchError(Failure.TOO_LARGE, "The site sent more than we read.")


class MeteredSocket(socket.socket):
    """Counts received bytes, and times out each call at the deadline, however slow the site.

    TLS runs on top of this socket, so handshakes and chunk framing are metered as well.
    """

    budget: TransferLimits  # Of the current request.
    sent = received = 0  # Over all requests.

    @property
    def is_readable(self) -> bool:
        poller = select.poll()
        poller.register(self, select.POLLIN)
        return bool(poller.poll(0))

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        self.settimeout(self.budget.deadline.timeout())
        data = super().recv(size, flags)
        self.received += len(data)
        self.budget.spend(len(data))
        return data

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        self.settimeout(self.budget.deadline.timeout())
        count = super().recv_into(buffer, nbytes, flags)
        self.received += count
        self.budget.spend(count)
        return count

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        if data:  # The TLS layer flushes after every read, usually with no data.
            self.settimeout(self.budget.deadline.timeout())
            super().sendall(data, flags)
            self.sent += len(data)
