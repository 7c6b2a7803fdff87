"""What a request may use of the web process, by its route."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from backends.shares import NOBODY, Claimant

V = TypeVar("V", bound=Callable[..., Any])

MAX_BODY_BYTES = 2**20
MAX_UPLOAD_BYTES = 64 * 2**20  # No route can allow more.
READ_QUERY_SECONDS = 5
WRITE_QUERY_SECONDS = 60
READING_METHODS = ("GET", "HEAD", "OPTIONS")


class RouteLimits(NamedTuple):
    body_bytes: int = MAX_BODY_BYTES  # For a caller with a key or a session.
    query_seconds: float | None = None  # For each SELECT. By default it depends on the method.


class Admission(NamedTuple):
    """Whom a request is counted against, and its limits. Decided before its body is read."""

    claimant: Claimant = NOBODY
    limits: RouteLimits = RouteLimits()


def route_limits(
    *, body_bytes: int = MAX_BODY_BYTES, query_seconds: float | None = None
) -> Callable[[V], V]:
    """Decorate a view function or class that needs other limits than the usual."""

    def decorate(view: V) -> V:
        view.route_limits = RouteLimits(body_bytes, query_seconds)  # type: ignore[attr-defined]
        return view

    return decorate


def limits_of(view: Callable[..., Any]) -> RouteLimits | None:
    """What `route_limits` has set for a resolved view."""
    on_class = getattr(getattr(view, "view_class", None), "route_limits", None)
    return getattr(view, "route_limits", on_class)
