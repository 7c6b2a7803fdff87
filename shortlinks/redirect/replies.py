"""What a visitor is answered, as ready-made bytes."""

import functools
from typing import NamedTuple

import msgspec
from django.conf import settings
from django.template.loader import render_to_string

from backends.asgi import Headers, Reply
from moderation.api import problems
from shortlinks.hosts import MAIN
from shortlinks.redirect.routes import Route

ROUTE = "redirect"
NO_STORE = (b"cache-control", b"no-store")
FILES_OF_A_SITE = ("robots.txt", "favicon.ico")


class DeadEnd(NamedTuple):
    status: int
    code: str
    heading: str
    detail: str


UNKNOWN = DeadEnd(
    404, "not_found", "Link not found", "No link has this address. Check it for typing mistakes."
)
ENDED = DeadEnd(410, "gone", "This link has ended", "It has expired, or has been deleted.")
REMOVED = DeadEnd(
    410, "removed", "This link was taken down", "The people who run this service have blocked it."
)
UNAVAILABLE = DeadEnd(
    503, "unavailable", "Please try again", "This link cannot be looked up at the moment."
)
WRONG_METHOD = DeadEnd(
    405, "method_not_allowed", "Not allowed", "A short link answers only GET and HEAD."
)
EXTRA_HEADERS = {
    UNAVAILABLE: [(b"retry-after", b"%d" % problems.OUTAGE_RETRY_SECONDS)],
    WRONG_METHOD: [(b"allow", b"GET, HEAD")],
}


def obstacle(route: Route, query: bytes) -> DeadEnd | None:
    if route.has_ended():
        return ENDED
    return REMOVED if route.block(query) else None


def redirect(location: str, outcome: str = "found") -> Reply:
    return Reply(302, [(b"location", location.encode()), NO_STORE], b"", ROUTE, outcome)


def unknown(domain: str, path: str, accept: bytes) -> Reply:
    page = settings.LINKCARD_SHORT_UNKNOWN_URL if path else settings.LINKCARD_SHORT_ROOT_URL
    if page and domain != MAIN and path not in FILES_OF_A_SITE:
        return redirect(page, "fallback")
    return refusal(UNKNOWN, accept)


def refusal(end: DeadEnd, accept: bytes) -> Reply:
    """A page for a browser, and problem JSON for a program."""
    return _refusal(end, b"text/html" in accept)


@functools.cache
def _refusal(end: DeadEnd, as_page: bool) -> Reply:
    if as_page:
        content_type = "text/html; charset=utf-8"
        body = render_to_string("shortlinks/dead_end.html", end._asdict()).encode()
    else:
        content_type = problems.CONTENT_TYPE
        body = msgspec.json.encode(problems.Problem(end.status, end.detail, end.code).as_dict())
    headers: Headers = [(b"content-type", content_type.encode()), NO_STORE]
    return Reply(end.status, headers + EXTRA_HEADERS.get(end, []), body, ROUTE, end.code)
