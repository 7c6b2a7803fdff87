"""The ASGI app: fast paths answer the most frequent requests, and Django all the others."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from corsheaders.middleware import CorsMiddleware
from django.http import HttpRequest

from backends.process import background, embedded
from backends.waiting import waiters
from backends.web import problems, wsgi_bridge
from backends.web.bodies import Replayable
from backends.web.fast_path import FastPath, Reply, Scope
from fetcher import sandbox
from imaging.serving import fast_path as images_front
from linkcard import admission, health, metrics
from previews.api import batch_fast_path
from previews.api import fast_path as previews_front
from shortlinks.redirect import fast_path as shortlinks_front

logger = logging.getLogger("settings.front")  # Its released name.

Send = Callable[[dict[str, Any]], Awaitable[None]]

# The fast paths, in order. Short links come first, because a short host serves nothing else.
LANES: tuple[FastPath, ...] = (
    shortlinks_front.answer,
    previews_front.answer,
    images_front.answer,
    health.alive,
)


async def application(scope: Scope, receive: wsgi_bridge.Receive, send: Send) -> None:
    if scope["type"] != "http":
        return await _lifespan(receive, send)
    started = time.perf_counter()
    try:
        for fast_path in LANES:
            if reply := await fast_path(scope):
                break
        else:
            reply = await _answer_by_body(scope, Replayable(receive))
    except Exception as error:
        reply = _reply_to(error, scope)
    await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
    if reply.path:
        await send({"type": "http.response.pathsend", "path": reply.path})
    else:
        await send({"type": "http.response.body", "body": reply.body})
    metrics.count_request(reply, time.perf_counter() - started)
    return None


async def _answer_by_body(scope: Scope, receive: Replayable) -> Reply:
    reply = await batch_fast_path.answer(scope, receive)
    return reply or await wsgi_bridge.answer(scope, receive, admission.admit)


def _reply_to(error: Exception, scope: Scope) -> Reply:
    problem = problems.problem_of(error)
    if problem is None:
        logger.error("A request failed.", exc_info=error)
        problem = problems.Problem(500, "Something went wrong on our side.")
    response = problem.as_response()
    response["Cache-Control"] = "no-store"
    # Django has not seen this answer, and without CORS headers a page could not read it.
    request = HttpRequest()
    request.path_info = scope["path"]
    request.META["HTTP_ORIGIN"] = dict(scope["headers"]).get(b"origin", b"").decode("latin-1")
    CorsMiddleware(lambda _: response)(request)
    headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in response.items()]
    return Reply(problem.status, headers, response.content)


async def _lifespan(receive: wsgi_bridge.Receive, send: Send) -> None:
    await receive()
    stop_listening = waiters.listen()
    with ExitStack() as stack:
        await asyncio.to_thread(stack.enter_context, _services())
        await send({"type": "lifespan.startup.complete"})
        await receive()
        stop_listening()
        await asyncio.to_thread(stack.close)
    await send({"type": "lifespan.shutdown.complete"})


@contextmanager
def _services() -> Iterator[None]:
    try:
        with background.running(), metrics.reporting(), embedded.workers():
            yield
    finally:
        sandbox.stop()
