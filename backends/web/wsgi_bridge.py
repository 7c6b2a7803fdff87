"""Runs Django, through WSGI, behind the ASGI app.

Django's own ASGI handler keeps a thread, and so a database connection, for as long as each
request lasts. Here it runs on a fixed number of threads, and requests wait on the event loop.
"""

import asyncio
import io
import itertools
import math
import sys
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack
from tempfile import NamedTemporaryFile
from typing import IO, Any
from urllib.parse import unquote_to_bytes

from backends import shares
from backends.db.query_limits import QueryLimit
from backends.db.threads import Threads
from backends.outages import Unavailable
from backends.process import tracing
from backends.waiting import waiters
from backends.web import bodies, hang_ups, long_poll, routes
from backends.web.bodies import BODY_SECONDS, Body, Receive
from backends.web.fast_path import Headers, Reply, Scope
from backends.web.routes import MAX_BODY_BYTES, Admission

__all__ = ["BODY_SECONDS", "MAX_BODY_BYTES", "Receive", "answer"]

THREADS = 16
ABANDONED = Reply(499, [])  # Nobody reads it. The status is nginx's for this case.
ABANDONED_QUERY_SECONDS = 0.1
IN_MEMORY_BYTES = 4 * 2**20  # Of a streaming response. A longer one is sent from a file.
FILE_SECONDS = 30  # By then the server has opened that file, so its name can go.

Environ = dict[str, Any]
Admit = Callable[[Environ, int | None], Awaitable[Admission]]  # Also gets the body's size.

_threads = Threads("django", size=THREADS, reserve=shares.RESERVE)
_django = long_poll.Handler()


async def answer(scope: Scope, receive: Receive, admit: Admit | None = None) -> Reply:
    """Admit a request, read its body, and pass it to Django."""
    headers = dict(scope["headers"])
    with Body(receive, bodies.announced_size(scope, headers)) as body:
        environ = _environ(scope)
        try:
            admission = await admit(environ.copy(), body.announced) if admit else Admission()
            await body.read(admission.claimant.owner, admission.limits.body_bytes)
        except Exception:
            if body.size or b"expect" not in headers:  # Or reading would ask for the body.
                await body.discard()
            raise
        environ |= {"CONTENT_LENGTH": str(body.size), "wsgi.input": body.file}
        with tracing.on_behalf_of(tracing.id_of(headers)), shares.on_behalf_of(admission.claimant):
            can_send_files = "http.response.pathsend" in scope.get("extensions", ())
            exchange = _Exchange(environ, admission.limits, can_send_files)
            return await exchange.complete(receive)


class _Exchange:
    """One request's passes through Django: the first, and one after each long poll."""

    def __init__(self, environ: Environ, limits: routes.RouteLimits, can_send_files: bool) -> None:
        self._long_polls: list[long_poll.LongPoll] = []
        self._environ: Environ = environ | {long_poll.HOLDS: self._long_polls}
        self._is_reading = environ["REQUEST_METHOD"] in routes.READING_METHODS
        usual = routes.READ_QUERY_SECONDS if self._is_reading else routes.WRITE_QUERY_SECONDS
        self._query_limit = QueryLimit(limits.query_seconds or usual)
        self._can_send_files = can_send_files
        self._is_abandoned = False

    async def complete(self, receive: Receive) -> Reply:
        """A write that arrived whole is carried out, even if its client has gone."""
        reply = None if self._is_reading else await self._pass()
        if reply and not self._long_polls:
            return reply
        try:
            async with hang_ups.noticed(receive):
                reply = reply or await self._pass()
                while self._long_polls:
                    poll = self._long_polls.pop()
                    await waiters.wait(poll.watches, poll.seconds)
                    reply = await self._pass(poll.respond)
                return reply
        except hang_ups.Abandoned:
            self._is_abandoned = True
            self._query_limit.seconds = ABANDONED_QUERY_SECONDS
            return ABANDONED

    async def _pass(self, respond: long_poll.Respond | None = None) -> Reply:
        self._environ["wsgi.input"].seek(0)
        reply, file = await _threads.run(self._call, self._environ | {long_poll.RESUME: respond})
        if file:
            asyncio.get_running_loop().call_later(FILE_SECONDS, file.close)
        return reply

    def _call(self, environ: Environ) -> tuple[Reply, IO[bytes] | None]:
        headers: Headers = [(b"x-request-id", tracing.request_id.get().encode())]

        def start_response(status: str, given: list[tuple[str, str]]) -> None:
            headers.extend(
                (name.lower().encode(), value.strip().encode("latin-1")) for name, value in given
            )

        with self._query_limit.applied():
            response = _django(environ, start_response)  # type: ignore[arg-type]
        try:  # An export runs its queries here, without a time limit.
            is_streamed = response.streaming and self._can_send_files
            body, file = self._collect(response, IN_MEMORY_BYTES if is_streamed else math.inf)
        finally:
            response.close()
        route = environ.get(long_poll.ROUTE) or "other"
        path = file.name if file else None
        return Reply(response.status_code, headers, body, route, path=path), file

    def _collect(self, response: Iterable[bytes], most: float) -> tuple[bytes, IO[bytes] | None]:
        """The response's content: in memory up to `most` bytes, otherwise in a temporary file."""
        chunks = itertools.takewhile(lambda _: not self._is_abandoned, response)
        start, size = [], 0
        for chunk in chunks:
            start.append(chunk)
            if (size := size + len(chunk)) > most:
                return b"", _spooled(itertools.chain(start, chunks))
        return b"".join(start), None


def _spooled(chunks: Iterable[bytes]) -> IO[bytes]:
    try:
        with ExitStack() as on_error:
            file = on_error.enter_context(NamedTemporaryFile(prefix="linkcard-response-"))
            file.writelines(chunks)
            file.flush()
            on_error.pop_all()
    except OSError as error:
        raise Unavailable(f"The download cannot be prepared: {error.strerror}.") from error
    return file


def _environ(scope: Scope) -> Environ:
    host, port = scope["server"]
    environ: Environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.input": io.BytesIO(),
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
