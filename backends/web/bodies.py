"""Reads request bodies, within a bound on all that this process holds of them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any, Self

from backends.outages import Unavailable
from backends.shares import DROPPED, Shared
from backends.web.fast_path import Scope
from backends.web.problems import Problem
from backends.web.routes import MAX_UPLOAD_BYTES, READING_METHODS

Receive = Callable[[], Awaitable[dict[str, Any]]]

TOTAL_BYTES = 128 * 2**20
UNCOUNTED_BYTES = 4096  # Less than a connection itself costs, so small forms are never refused.
IN_MEMORY_BYTES = 2**20  # A larger body goes to a temporary file.
BODY_SECONDS = 30  # The longest silence, and the head start on `SLOWEST_BYTES_PER_SECOND`.
SLOWEST_BYTES_PER_SECOND = 32 * 1024
DISCARD_SECONDS = 2

_IDLE = DROPPED.labels("idle_client")
_bytes = Shared("body_bytes", TOTAL_BYTES)
_discarding = Shared("discarded_bodies", 64, reserve=0)  # Each one fills a read buffer.


def announced_size(scope: Scope, headers: dict[bytes, bytes]) -> int | None:
    """The size of the request's body, or None if only its end will tell. Refuses a huge one."""
    if b"transfer-encoding" in headers:
        return None
    if b"content-length" in headers:
        size = int(headers[b"content-length"])  # The server has validated it.
        if size > MAX_UPLOAD_BYTES:
            raise Problem(413, "The body is larger than any route takes.")
        return size
    needs_no_length = scope.get("http_version") == "2" and scope["method"] not in READING_METHODS
    return None if needs_no_length else 0


class Body:
    """A request's body. What has arrived counts against its owner until the block ends."""

    def __init__(self, receive: Receive, announced: int | None) -> None:
        self.file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self.size = 0
        self.announced = announced
        self._receive = receive
        self._has_ended = announced == 0
        self._owner = ""
        self._counted = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        _bytes.give_back(self._owner, self._counted)
        with suppress(OSError):  # Closing writes again what a full disk has refused.
            self.file.close()

    async def read(self, owner: str, most: int) -> None:
        """Read it whole, or raise the `Problem` or `Unavailable` that says why not."""
        if self._has_ended:
            return
        if (self.announced or 0) > most:
            raise _too_large(most)
        self._owner = owner
        now = asyncio.get_running_loop().time
        started = now()
        try:
            async with asyncio.timeout(BODY_SECONDS) as timeout:
                async for chunk in self._chunks():
                    self._keep(chunk, most)
                    due = started + self.size / SLOWEST_BYTES_PER_SECOND
                    timeout.reschedule(min(due, now()) + BODY_SECONDS)
        except TimeoutError:
            self._has_ended = True
            _IDLE.inc()
            raise Problem(408, "The body did not arrive in time.") from None

    async def discard(self) -> None:
        """Read past the rest for a moment. A client that is cut off may not see its refusal."""
        if self._has_ended or not _discarding.take(""):
            return
        try:
            with suppress(TimeoutError, Problem):
                async with asyncio.timeout(DISCARD_SECONDS):
                    async for _ in self._chunks():
                        pass
        finally:
            _discarding.give_back("")

    async def _chunks(self) -> AsyncIterator[bytes]:
        while not self._has_ended:
            message = await self._receive()
            self._has_ended = not message.get("more_body")
            if message["type"] == "http.disconnect":
                raise Problem(400, "The connection ended before the body was complete.")
            yield message.get("body", b"")

    def _keep(self, chunk: bytes, most: int) -> None:
        self.size += len(chunk)
        if self.size > most:
            raise _too_large(most)
        if self.size > UNCOUNTED_BYTES:
            if not _bytes.take(self._owner, self.size - self._counted):
                raise Unavailable("Too many uploads are under way.")
            self._counted = self.size
        try:
            self.file.write(chunk)
            self.file.flush()
        except OSError as error:
            raise Unavailable(f"The upload cannot be kept: {error.strerror}.") from error


class Replayable:
    """An ASGI `receive` that gives the body again after a fast path has looked at it."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._peeked: bytes | None = None

    async def __call__(self) -> dict[str, Any]:
        peeked, self._peeked = self._peeked, None
        return await self._receive() if peeked is None else {"type": "http.request", "body": peeked}

    async def peek(self) -> bytes:
        """Read a body that is too small to count against anybody. Raises as `Body.read` does."""
        with Body(self._receive, None) as body:
            await body.read("", UNCOUNTED_BYTES)
            body.file.seek(0)
            self._peeked = body.file.read()
        return self._peeked


def _too_large(most: int) -> Problem:
    size = f"{most / 2**20:g} MB" if most >= 2**20 else f"{most / 1024:g} KB"
    return Problem(413, f"The body is larger than {size}.")
