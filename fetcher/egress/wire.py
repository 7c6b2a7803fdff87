"""Opens TCP and TLS connections, and sends and reads HTTP/1.1 headers."""

import functools
import http.client
import re
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import cast

import certifi
from django.conf import settings
from urllib3.exceptions import DecodeError, HTTPError
from urllib3.util.ssltransport import SSLTransport

from fetcher.egress import resolver
from fetcher.egress.head import HeadReader
from fetcher.egress.ip_policy import Address
from fetcher.egress.limits import CONNECT_SECONDS, Deadline, MeteredSocket, TransferLimits
from fetcher.failures import Failure, FetchError

_LINE_BREAKS = re.compile(r"[\r\n\0]+[ \t]*")

# The first match names the failure. The standard library raises ValueError on bad framing.
_FAILURES: dict[type[Exception], Failure] = {
    TimeoutError: Failure.TIMEOUT,
    ssl.SSLError: Failure.TLS,
    DecodeError: Failure.UNREADABLE,
    OSError: Failure.CONNECTION,
    http.client.HTTPException: Failure.CONNECTION,
    HTTPError: Failure.CONNECTION,
    ValueError: Failure.CONNECTION,
    OverflowError: Failure.CONNECTION,
}


@contextmanager
def as_fetch_errors() -> Iterator[None]:
    """Convert socket, TLS and HTTP errors into `FetchError`."""
    try:
        yield
    except tuple(_FAILURES) as error:
        cause = error.__cause__ if isinstance(error.__cause__, TimeoutError) else error
        failure = next(name for kind, name in _FAILURES.items() if isinstance(cause, kind))
        raise FetchError(failure, f"{type(cause).__name__}: {cause}"[:300]) from error


def connect(addresses: list[Address], port: int, budget: TransferLimits) -> MeteredSocket:
    """Connect to the first of these addresses that answers. No name is looked up here."""
    connect_deadline = Deadline(min(CONNECT_SECONDS, budget.deadline.remaining))
    last_error = OSError("The host has no address.")
    for address, share in resolver.attempts(addresses):
        try:
            connection = _dial(address, port, connect_deadline.timeout() * share)
        except OSError as error:
            last_error = error
        else:
            connection.budget = budget
            return connection
    raise last_error


def start_tls(connection: MeteredSocket, host: str) -> socket.socket:
    context = _tls_context(settings.LINKCARD_CA_BUNDLE)
    # Unlike an SSLSocket, this reads through `connection`, so the time and byte limits apply.
    return cast(socket.socket, SSLTransport(connection, context, host.strip("[]").rstrip(".")))


def send_head(connection: socket.socket, request_line: str, headers: Mapping[str, str]) -> None:
    lines = [request_line, *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    connection.sendall(b"\r\n".join(_encode(one_line(line)) for line in lines))


def read_head(connection: socket.socket) -> http.client.HTTPResponse:
    response = http.client.HTTPResponse(connection, method="GET")
    stream = response.fp
    response.fp = HeadReader(stream)  # type: ignore[assignment]
    try:
        response.begin()
        while response.status < 200:  # `begin` skips 100 Continue, but not 103 Early Hints.
            response.headers = None  # type: ignore[assignment]
            response.begin()
    except BaseException:
        response.close()
        raise
    response.fp = stream
    return response


def one_line(text: str) -> str:
    """Replace line breaks and NULs with a space, so the text is safe in a header."""
    return _LINE_BREAKS.sub(" ", text).strip(" \t")


def _encode(line: str) -> bytes:
    try:
        return line.encode("latin-1")  # Sends a cookie back in its original bytes.
    except UnicodeEncodeError:
        return line.encode(errors="replace")


def _dial(address: Address, port: int, seconds: float) -> MeteredSocket:
    connection = MeteredSocket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
    try:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(seconds)
        connection.connect((str(address), port))
    except BaseException:
        connection.close()
        raise
    return connection


@functools.cache  # Loading the CA certificates costs more than many fetches do.
def _tls_context(extra_authorities: str | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.hostname_checks_common_name = False
    context.set_alpn_protocols(["http/1.1"])
    context.load_verify_locations(certifi.where())
    if extra_authorities:
        context.load_verify_locations(extra_authorities)
    return context
