"""The fast path for short links. Pages and limited visits are passed on to Django."""

from django.conf import settings

from backends.cache.per_process import HotEntries
from backends.db import silence
from backends.outages import Unavailable
from backends.web.fast_path import Reply, Scope
from moderation import blocklist, change_feed
from moderation.models import Takedown
from shortlinks import hosts
from shortlinks.clicks import buffer, user_agents
from shortlinks.clicks.user_agents import Agent
from shortlinks.codes import syntax
from shortlinks.hosts import MAIN, PREFIX, PREFIXES
from shortlinks.redirect import cached_link, lookup, replies, visits
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.decide import CardPage, DeadEnd, Redirect, Withheld, decide, is_static

Headers = dict[bytes, bytes]

# The open links that were visited in the last second, each with its redirect if that is static.
_hot: HotEntries[tuple[str, str], tuple[CachedLink, Reply | None]] = HotEntries()

change_feed.listen(Takedown.topic, lambda subjects: _hot.clear())
change_feed.listen(
    cached_link.TOPIC, lambda subjects: _hot.drop(cached_link.revisions_in(subjects))
)

_has_short_hosts = bool(settings.LINKCARD_SHORT_HOSTS)


async def answer(scope: Scope) -> Reply | None:
    """Answer a visit to a short link. None passes the request on."""
    path: str = scope["path"]
    if not (_has_short_hosts or path.startswith(PREFIXES)):
        return None
    headers: Headers = dict(scope["headers"])
    domain = MAIN
    if _has_short_hosts:
        domain = hosts.domain_serving(headers.get(b"host", b"").decode("latin-1"))
        if domain == MAIN and not path.startswith(PREFIXES):
            return None
    path = path[1:] if domain else path[len(PREFIX) :]
    if scope["method"] not in ("GET", "HEAD"):
        return await _answer_other_method(scope, headers, domain, path)
    agent = user_agents.classify(headers.get(b"user-agent", b""))
    if hot := _hot.get((domain, path)):
        route, redirect = hot
        if redirect is None or agent is user_agents.PREVIEWER:
            return _respond(scope, headers, route, agent)
        if scope["method"] == "GET" and not visits.is_prefetch(headers):
            buffer.count(route.link_id, agent, headers)
        return redirect
    try:
        return await _look_up(scope, headers, agent, domain, path)
    except Unavailable:
        return replies.refusal(replies.UNAVAILABLE, headers.get(b"accept", b""))


async def _answer_other_method(
    scope: Scope, headers: Headers, domain: str, path: str
) -> Reply | None:
    """Pass a password's form on to the view, and refuse all else."""
    end = replies.WRONG_METHOD
    if scope["method"] == "POST":
        try:
            route = await lookup.find(domain, syntax.without_plus(path) or path)
        except Unavailable:
            route, end = None, replies.UNAVAILABLE
        if route and route.policy and route.policy.has_password:
            _hand_to_view(scope, route)
            return None
    return replies.refusal(end, headers.get(b"accept", b""))


async def _look_up(
    scope: Scope, headers: Headers, agent: Agent, domain: str, path: str
) -> Reply | None:
    change_feed.require_mirrors()
    inspected = syntax.without_plus(path) if "+" in path else None
    route = await lookup.find(domain, inspected or path)
    if route is None:
        return replies.unknown(domain, path, headers.get(b"accept", b""))
    if inspected:
        return _respond(scope, headers, route, agent, is_inspection=True)
    return _respond(scope, headers, route, agent, keep_as=(domain, path))


def _respond(
    scope: Scope,
    headers: Headers,
    route: CachedLink,
    agent: Agent,
    *,
    is_inspection: bool = False,
    keep_as: tuple[str, str] | None = None,
) -> Reply | None:
    """Decide the visit and act on it. An open link enters the hot cache under `keep_as`."""
    visit = visits.read(
        route, scope["method"], scope["query_string"], headers, agent, is_inspection
    )
    decision = decide(route, visit, blocklist.current())
    if isinstance(decision, DeadEnd):
        return replies.refusal(decision, headers.get(b"accept", b""))
    if isinstance(decision, Redirect) and decision.uses_visit and silence.is_silent():
        return replies.refusal(replies.UNAVAILABLE, headers.get(b"accept", b""))
    if isinstance(decision, Withheld):
        _hand_to_view(scope, route)
        return None
    redirect = replies.redirect(decision.location)
    if keep_as:
        _hot.put(keep_as, (route, redirect if is_static(route) else None))
    if isinstance(decision, CardPage):
        # While the database is down, a crawler is redirected rather than left waiting for a card.
        variant, needs_view = "", is_inspection or not silence.is_silent()
    else:
        variant, needs_view = decision.variant, decision.uses_visit
    if needs_view:
        _hand_to_view(scope, route)  # The view counts the click.
        return None
    if decision.is_click:
        buffer.count(route.link_id, agent, headers, variant)
    return redirect


def _hand_to_view(scope: Scope, route: CachedLink) -> None:
    """Rewrite a short host's path to /s/…, so that no other Django route is reachable there."""
    if route.name[0] != MAIN:
        scope["path"] = "/s" + scope["path"]
        scope["raw_path"] = b"/s" + scope["raw_path"]
