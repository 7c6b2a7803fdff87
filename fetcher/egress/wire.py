"""Opens TCP and TLS connections, and sends and reads HTTP/1.1 headers."""

import http.client
import re
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import cast

from django.conf import settings
from urllib3.exceptions import DecodeError, HTTPError
from urllib3.util.ssltransport import SSLTransport

from fetcher.egress import resolver, tls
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


class TLSSocket(SSLTransport):
    """Unlike an SSLSocket, this reads through `connection`, so the time and byte limits apply."""

    def __init__(
        self,
        connection: MeteredSocket,
        context: ssl.SSLContext,
        host: str,
        session: ssl.SSLSession | None = None,
    ) -> None:
        # In place of the parent's constructor, which takes no session.
        self.socket, self.suppress_ragged_eofs = connection, True
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        name = host.strip("[]").rstrip(".")
        self.sslobj = context.wrap_bio(
            self.incoming, self.outgoing, server_hostname=name, session=session
        )
        self._ssl_io_loop(self.sslobj.do_handshake)

    @property
    def has_unread(self) -> bool:
        return bool(self.incoming.pending or self.sslobj.pending())


Stream = socket.socket | TLSSocket


@contextmanager
def as_fetch_errors() -> Iterator[None]:
    """Convert socket, TLS and HTTP errors into `FetchError`."""
    try:
        yield
    except tuple(_FAILURES) as error:
        cause = error.__cause__ if isinstance(error.__cause__, TimeoutError) else error
        failure = next(name for kind, name in _FAILURES.items() if isinstance(cause, kind))
        raise FetchError(failure, _described(cause)) from error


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


def start_tls(
    connection: MeteredSocket,
    host: str,
    intermediates: tls.Intermediates = (),
    session: ssl.SSLSession | None = None,
) -> TLSSocket:
    context = tls.context(settings.LINKCARD_CA_BUNDLE, intermediates)
    try:
        return TLSSocket(connection, context, host, session)
    except ssl.SSLCertVerificationError as error:
        if error.verify_code in tls.MISSING_ISSUER_CODES:
            raise tls.MissingIssuer(Failure.TLS, _described(error)) from error
        raise


def read_certificate(connection: MeteredSocket, host: str) -> bytes:
    """The site's certificate in DER, unverified. The connection is of no further use."""
    return TLSSocket(connection, tls.unverified_context(), host).getpeercert(True) or b""


def send_head(connection: Stream, request_line: str, headers: Mapping[str, str]) -> None:
    lines = [request_line, *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    connection.sendall(b"\r\n".join(_encode(one_line(line)) for line in lines))


def read_head(connection: Stream) -> http.client.HTTPResponse:
    response = http.client.HTTPResponse(cast(socket.socket, connection), method="GET")
    stream = response.fp
    reader = HeadReader(stream)
    response.fp = reader  # type: ignore[assignment]
    try:
        response.begin()
        while response.status < 200:  # `begin` skips 100 Continue, but not 103 Early Hints.
            response.headers = None  # type: ignore[assignment]
            response.begin()
    except BaseException:
        response.close()
        raise
    response.fp = stream
    response.headers = response.msg = reader.headers
    return response


def one_line(text: str) -> str:
    """Replace line breaks and NULs with a space, so the text is safe in a header."""
    return _LINE_BREAKS.sub(" ", text).strip(" \t")


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:300]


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
