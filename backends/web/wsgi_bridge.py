"""Runs Django, through WSGI, behind the ASGI app.

Django's own ASGI handler keeps a thread, and so a database connection, for as long as each
request lasts. Here it runs on a fixed number of threads, and requests wait on the event loop.
"""

import asyncio
import io
import sys
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote_to_bytes

from backends.db.threads import Threads
from backends.process import tracing
from backends.waiting import waiters
from backends.web import long_poll
from backends.web.fast_path import Headers, Reply, Scope
from backends.web.problems import Problem

MAX_BODY_BYTES = 2**20
BODY_SECONDS = 30

Receive = Callable[[], Awaitable[dict[str, Any]]]
Environ = dict[str, Any]

_threads = Threads("django", size=12)
_django = long_poll.Handler()


async def answer(scope: Scope, receive: Receive) -> Reply:
    """Pass a request to Django, and again after each long poll that its view asks for."""
    headers = dict(scope["headers"])
    body = await _body(headers, receive)
    long_polls: list[long_poll.LongPoll] = []
    with tracing.on_behalf_of(tracing.id_of(headers)):
        reply = await _threads.run(_call, _environ(scope, body) | {long_poll.HOLDS: long_polls})
        while long_polls:
            poll = long_polls.pop()
            await waiters.wait(poll.watches, poll.seconds)
            resumed = {long_poll.HOLDS: long_polls, long_poll.RESUME: poll.respond}
            reply = await _threads.run(_call, _environ(scope, body) | resumed)
    return reply


async def _body(headers: dict[bytes, bytes], receive: Receive) -> bytes:
    too_large = Problem(413, "The body is larger than 1 MB.")
    announced = int(headers.get(b"content-length", 0))  # The server has validated it.
    # A body that is only somewhat too large is read and discarded, so the client sees the 413.
    if announced > 8 * MAX_BODY_BYTES:
        raise too_large
    body, size = bytearray(), 0
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while size <= 8 * MAX_BODY_BYTES:
                message = await receive()
                if message["type"] == "http.disconnect":  # It lacks `more_body` too.
                    raise Problem(400, "The connection ended before the body was complete.")
                size += len(chunk := message.get("body", b""))
                if size <= MAX_BODY_BYTES:
                    body += chunk
                if not message.get("more_body"):
                    break
    except TimeoutError:
        raise Problem(408, "The body did not arrive in time.") from None
    if size > MAX_BODY_BYTES:
        raise too_large
    return bytes(body)


def _environ(scope: Scope, body: bytes) -> Environ:
    host, port = scope["server"]
    environ: Environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "REMOTE_ADDR": scope["client"][0],
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": io.BytesIO(body),
        "wsgi.errors": sys.stderr,
        "wsgi.url_scheme": scope["scheme"],
    }
    for raw_name, raw_value in scope["headers"]:
        if b"_" in raw_name:  # In WSGI it could spoof the header that has a hyphen there.
            continue
        if raw_name == b"content-type" and b"*" in raw_value:  # Django may crash on `name*=`.
            continue
        name = raw_name.decode("latin-1").upper().replace("-", "_")
        name = name if name == "CONTENT_TYPE" else f"HTTP_{name}"
        value = raw_value.decode("latin-1")
        separator = "; " if name == "HTTP_COOKIE" else ","
        environ[name] = environ[name] + separator + value if name in environ else value
    return environ


def _call(environ: Environ) -> Reply:
    headers: Headers = [(b"x-request-id", tracing.request_id.get().encode())]

    def start_response(status: str, given: list[tuple[str, str]]) -> None:
        headers.extend(
            (name.lower().encode(), value.strip().encode("latin-1")) for name, value in given
        )

    response = _django(environ, start_response)  # type: ignore[arg-type]
    try:
        route = environ.get(long_poll.ROUTE) or "other"
        return Reply(response.status_code, headers, b"".join(response), route)
    finally:
        response.close()
