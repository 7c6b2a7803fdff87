"""Long polling: lets a Django view wait without holding a thread or a database connection.

The view registers a `LongPoll` with the ASGI app, which waits on its event loop and then sends the
request through Django again. On that second pass, `respond` is called instead of the view.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import ResolverMatch

from backends import waiting

HOLDS = "linkcard.holds"
RESUME = "linkcard.resume"
ROUTE = "linkcard.route"

Respond = Callable[[HttpRequest], HttpResponseBase]


class LongPoll(NamedTuple):
    """What a request waits for, for how long, and how to respond afterwards."""

    watches: Sequence[waiting.Watch[Any]]
    seconds: float
    respond: Respond


def respond_after(
    request: HttpRequest, watches: Sequence[waiting.Watch[Any]], seconds: float, respond: Respond
) -> HttpResponseBase:
    """Answer with `respond` once all watches are done or the time is up."""
    holds: list[LongPoll] | None = request.META.get(HOLDS)
    if holds is None:  # Not under our ASGI app: a test client or another server.
        waiting.block(watches, seconds)
    elif seconds > 0 and not all(watch.is_done for watch in watches):
        holds.append(LongPoll(watches, seconds, respond))
        return HttpResponse(status=202)
    return respond(request)


class Handler(WSGIHandler):
    """Records the request's route, and calls `respond` instead of the view after a long poll."""

    def resolve_request(self, request: HttpRequest) -> ResolverMatch:
        match = super().resolve_request(request)
        request.META[ROUTE] = match.namespace or match.url_name
        if respond := request.META.get(RESUME):
            # `wraps` keeps the view's attributes, such as `csrf_exempt`.
            match.func = functools.wraps(match.func)(lambda request, *_, **__: respond(request))
        return match
