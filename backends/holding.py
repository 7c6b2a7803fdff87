"""Lets a Django view wait without keeping its thread or its database connection.

The view leaves a `Hold` for the ASGI front, which waits on its event loop and then sends the
request through Django again. On that second pass the hold's `respond` stands in for the view.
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


class Hold(NamedTuple):
    watches: Sequence[waiting.Watch[Any]]
    seconds: float
    respond: Respond


def respond_after(
    request: HttpRequest, watches: Sequence[waiting.Watch[Any]], seconds: float, respond: Respond
) -> HttpResponseBase:
    """Answer with `respond` once all watches are done or the time is up."""
    holds: list[Hold] | None = request.META.get(HOLDS)
    if holds is None:  # No front: a test client or another server.
        waiting.block(watches, seconds)
    elif seconds > 0 and not all(watch.is_done for watch in watches):
        holds.append(Hold(watches, seconds, respond))
        return HttpResponse(status=202)
    return respond(request)


class Handler(WSGIHandler):
    def resolve_request(self, request: HttpRequest) -> ResolverMatch:
        match = super().resolve_request(request)
        request.META[ROUTE] = match.namespace or match.url_name
        if respond := request.META.get(RESUME):
            # Wrapping keeps the view's marks, such as being exempt from CSRF checks.
            match.func = functools.wraps(match.func)(lambda request, *_, **__: respond(request))
        return match
