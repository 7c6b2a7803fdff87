"""The front's lane for short links. It hands only the pages that show a card on to Django."""

from django.conf import settings

from backends import database
from backends.asgi import Reply, Scope
from backends.hot import HotEntries
from backends.outages import Unavailable
from moderation import changes
from moderation.models import Takedown
from shortlinks import agents, hosts, spelling
from shortlinks.clicks import buffer
from shortlinks.hosts import MAIN, PREFIX
from shortlinks.redirect import lookup, replies, routes
from shortlinks.redirect.routes import Route

Headers = dict[bytes, bytes]

# Only links that nothing stands in the way of, with their answer to a plain visit.
_hot: HotEntries[tuple[str, str], tuple[Route, Reply]] = HotEntries()

changes.listen(Takedown.topic, lambda subjects: _hot.clear())
changes.listen(routes.TOPIC, lambda subjects: _hot.drop(routes.revisions_in(subjects)))

_has_short_hosts = bool(settings.LINKCARD_SHORT_HOSTS)


async def answer(scope: Scope) -> Reply | None:
    path: str = scope["path"]
    if not (_has_short_hosts or path.startswith(PREFIX)):
        return None
    headers: Headers = dict(scope["headers"])
    domain = MAIN
    if _has_short_hosts:
        domain = hosts.domain_serving(headers.get(b"host", b"").decode("latin-1"))
        if domain == MAIN and not path.startswith(PREFIX):
            return None
    path = path[1:] if domain else path[len(PREFIX) :]
    if scope["method"] not in ("GET", "HEAD"):
        return replies.refusal(replies.WRONG_METHOD, headers.get(b"accept", b""))
    if hot := _hot.get((domain, path)):
        return _onward(scope, headers, *hot)
    try:
        return await _look_up(scope, headers, domain, path)
    except Unavailable:
        return replies.refusal(replies.UNAVAILABLE, headers.get(b"accept", b""))


async def _look_up(scope: Scope, headers: Headers, domain: str, path: str) -> Reply | None:
    changes.require_mirrors()
    inspected = spelling.without_plus(path) if "+" in path else None
    route = await lookup.find(domain, inspected or path)
    if route is None:
        return replies.unknown(domain, path, headers.get(b"accept", b""))
    if end := replies.obstacle(route, b""):
        return replies.refusal(end, headers.get(b"accept", b""))
    if inspected:
        _hand_to_view(scope, route)
        return None
    reply = replies.redirect(route.target)
    _hot.put((domain, path), (route, reply))
    return _onward(scope, headers, route, reply)


def _onward(scope: Scope, headers: Headers, route: Route, reply: Reply) -> Reply | None:
    if route.forwards_query or route.expires_at is not None:
        query = scope["query_string"]
        if end := replies.obstacle(route, query):
            return replies.refusal(end, headers.get(b"accept", b""))
        reply = replies.redirect(route.location(query))
    agent = agents.classify(headers.get(b"user-agent", b""))
    if agent is agents.PREVIEWER and not database.is_silent():
        _hand_to_view(scope, route)
        return None
    if scope["method"] == "GET":
        buffer.count(route.link_id, agent, headers)
    return reply


def _hand_to_view(scope: Scope, route: Route) -> None:
    """Django has one route for all hosts, so nothing else of it shows on a short host."""
    if route.name[0] != MAIN:
        scope["path"] = "/s" + scope["path"]
        scope["raw_path"] = b"/s" + scope["raw_path"]
