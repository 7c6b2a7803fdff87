"""The responses to a visit, as ready-made bytes."""

import functools
import time

import msgspec
from django.conf import settings
from django.template.loader import render_to_string

from backends.web import problems
from backends.web.fast_path import Headers, Reply
from moderation import blocklist
from shortlinks.clicks.user_agents import PERSON
from shortlinks.hosts import MAIN
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.decide import ENDED, REMOVED, DeadEnd, Visit, decide  # noqa: F401

ROUTE = "redirect"
NO_STORE = (b"cache-control", b"no-store")
FILES_OF_A_SITE = ("robots.txt", "favicon.ico")

UNKNOWN = DeadEnd(
    404, "not_found", "Link not found", "No link has this address. Check it for typing mistakes."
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


def obstacle(route: CachedLink, query: bytes) -> DeadEnd | None:
    """The error that a visit with this query would get at present, if any."""
    decision = decide(route, Visit("HEAD", query, PERSON, False, time.time()), blocklist.current())
    return decision if isinstance(decision, DeadEnd) else None


def redirect(location: str, outcome: str = "found") -> Reply:
    return Reply(302, [(b"location", location.encode()), NO_STORE], b"", ROUTE, outcome)


def unknown(domain: str, path: str, accept: bytes) -> Reply:
    """A 404, or on a short host a redirect to the page set for its root or unknown codes."""
    page = settings.LINKCARD_SHORT_UNKNOWN_URL if path else settings.LINKCARD_SHORT_ROOT_URL
    if page and domain != MAIN and path not in FILES_OF_A_SITE:
        return redirect(page, "fallback")
    return refusal(UNKNOWN, accept)


def refusal(end: DeadEnd, accept: bytes) -> Reply:
    """An error as a page for a browser, or as problem JSON for a program."""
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
