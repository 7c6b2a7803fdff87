"""One client connection: read its request, check the destination, relay within the caps."""

import asyncio
import logging
import socket
import struct
import time
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from django.conf import settings
from prometheus_client import Counter

from fetcher.egress import resolver
from fetcher.egress.ip_policy import IPPolicy
from fetcher.egress.limits import CONNECT_SECONDS, Deadline
from fetcher.egress.upstream import REFUSAL_HEADER, REFUSAL_STATUSES
from fetcher.failures import Failure, FetchError
from fetcher.proxy.request import BadRequest, ProxyRequest, parse_request

logger = logging.getLogger("fetcher.proxy")

PIECE_BYTES = 64 * 1024
CONNECTIONS = Counter("linkcard_proxy_connections", "Finished proxy connections", ["outcome"])


@dataclass(frozen=True)
class Limits:
    """The proxy's caps. Higher than a worker's own, so only a misbehaving worker reaches them."""

    connections: int = 2000
    request_seconds: float = 5
    dns_seconds: float = 5
    seconds: float = 30
    bytes_up: int = 256 * 1024
    bytes_down: int = 8 * 1024 * 1024
    drain_seconds: float = 8  # How long open connections get when the proxy stops.

    @classmethod
    def configured(cls, connections: int) -> "Limits":
        """The usual caps, raised where the settings let a fetch take longer or read more."""
        seconds = settings.LINKCARD_FETCH_SECONDS
        size = max(settings.LINKCARD_MAX_PAGE_BYTES, settings.LINKCARD_MAX_IMAGE_BYTES)
        return cls(
            connections=connections,
            seconds=max(cls.seconds, 2 * seconds),
            bytes_down=max(cls.bytes_down, size * 3 // 2),
            drain_seconds=max(cls.drain_seconds, seconds + 3),
        )


class Session:
    def __init__(
        self, reader: StreamReader, writer: StreamWriter, policy: IPPolicy, limits: Limits
    ) -> None:
        self._reader, self._writer = reader, writer
        self._policy, self._limits = policy, limits
        self._request: ProxyRequest | None = None
        self._outcome = "relayed"
        self._bytes = {"bytes_up": 0, "bytes_down": 0}

    async def run(self, *, busy: bool) -> None:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._limits.seconds):
                await self._serve(busy)
                self._writer.close()
                await self._writer.wait_closed()
        except TimeoutError:
            self._abort(Failure.TIMEOUT)
        except FetchError as error:
            self._abort(error.failure)
        except (OSError, EOFError):
            self._abort(Failure.CONNECTION)
        except BaseException:
            self._abort("stopped")
            raise
        finally:
            self._log(time.monotonic() - started)

    async def _serve(self, busy: bool) -> None:
        try:
            request = self._request = await self._read_request()
            if busy:
                raise FetchError(Failure.BUSY, "The proxy has too many connections.")
            site_reader, site_writer = await self._connect(request)
        except BadRequest as error:
            return self._refuse(400, "bad_request", str(error))
        except FetchError as error:
            failure = error.failure  # The detail would leak internal IP addresses.
            return self._refuse(REFUSAL_STATUSES[failure], failure.value, str(failure.label))
        try:
            await self._relay(request, site_reader, site_writer)
        finally:
            site_writer.transport.abort()

    async def _read_request(self) -> ProxyRequest:
        try:
            async with asyncio.timeout(self._limits.request_seconds):
                return parse_request(await self._reader.readuntil(b"\r\n\r\n"))
        except asyncio.LimitOverrunError:
            raise BadRequest("The request is too long.") from None

    async def _connect(self, request: ProxyRequest) -> tuple[StreamReader, StreamWriter]:
        answer = asyncio.wrap_future(resolver.start_resolving(request.host))
        try:
            addresses = await asyncio.wait_for(answer, self._limits.dns_seconds)
        except TimeoutError:
            raise FetchError(Failure.TIMEOUT) from None
        policy = resolver.webhook_policy() if request.is_webhook else self._policy
        policy.check(addresses, request.port)
        deadline, failure = Deadline(CONNECT_SECONDS), Failure.CONNECTION
        for address, share in resolver.attempts(addresses):
            try:
                async with asyncio.timeout(deadline.timeout() * share):
                    return await asyncio.open_connection(str(address), request.port)
            except OSError as error:
                failure = Failure.TIMEOUT if isinstance(error, TimeoutError) else Failure.CONNECTION
        raise FetchError(failure)

    async def _relay(self, request: ProxyRequest, source: StreamReader, site: StreamWriter) -> None:
        """Copy data until either side closes. After a plain request, client data is discarded."""
        if request.head:
            site.write(request.head)
        else:
            self._writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        copies = [
            asyncio.create_task(self._copy(source, self._writer, "bytes_down")),
            asyncio.create_task(
                self._copy(self._reader, None if request.head else site, "bytes_up")
            ),
        ]
        try:
            await next(asyncio.as_completed(copies))
        finally:
            for copy in copies:
                copy.cancel()
            await asyncio.gather(*copies, return_exceptions=True)

    async def _copy(self, source: StreamReader, sink: StreamWriter | None, direction: str) -> None:
        while data := await source.read(PIECE_BYTES):
            self._bytes[direction] += len(data)
            if self._bytes[direction] > getattr(self._limits, direction):
                raise FetchError(Failure.TOO_LARGE)
            if sink:
                sink.write(data)
                await sink.drain()

    def _refuse(self, status: int, reason: str, text: str) -> None:
        self._outcome = reason
        body = f"{text}\n".encode()
        head = (
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{REFUSAL_HEADER}: {reason}\r\n"
            f"Content-Type: text/plain\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        )
        self._writer.write(head.encode() + body)

    def _abort(self, outcome: str) -> None:
        """Abort with a TCP reset, because a normal close would look like the end of the body."""
        self._outcome = str(outcome)
        with suppress(OSError):
            connection = self._writer.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self._writer.transport.abort()

    def _log(self, seconds: float) -> None:
        if request := self._request:
            CONNECTIONS.labels(self._outcome).inc()
            place = {"host": request.host, "port": request.port}
            facts = {**place, "outcome": self._outcome, "seconds": round(seconds, 3), **self._bytes}
            logger.info("%s:%d %s", request.host, request.port, self._outcome, extra=facts)
        elif self._outcome == "bad_request":  # Health checks send nothing, and are not logged.
            logger.info("Bad request", extra={"outcome": self._outcome})
