"""What a visit gets: the decision itself, and the fast path and the view that act on it."""

import asyncio
import itertools
from datetime import UTC, datetime

import pytest
from django.test import Client
from msgspec.structs import replace

from backends.db import silence
from moderation import change_feed
from moderation.blocklist import Block, Blocklist
from shortlinks import destinations, hosts
from shortlinks.clicks import buffer
from shortlinks.clicks.user_agents import BOT, PERSON, PREVIEWER
from shortlinks.redirect import fast_path, replies
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.decide import ENDED, REMOVED, CardPage, Redirect, Visit, decide, is_static
from tests.shortlinks.support import BROWSER, CRAWLER, LINKS, TARGET, make

NOW = 1_800_000_000
LINK = CachedLink(1, ("", "mill"), 1, 1, TARGET, destinations.spot(TARGET), None, False, None)
VISIT = Visit("GET", b"", PERSON, is_inspection=False, time=NOW)
FORWARDS = {"forwards_query": True}
QUERY = {"query": b"a=1"}
PLUS = {"is_inspection": True}
SITE = ("domain", "example.org")
WITH_QUERY = ("url", f"{TARGET}?a=1")

# The link's settings, the visit, the takedown in force, and the decision.
CASES = {
    "person": ({}, {}, None, Redirect(TARGET, True)),
    "bot": ({}, {"agent": BOT}, None, Redirect(TARGET, True)),
    "head": ({}, {"method": "HEAD"}, None, Redirect(TARGET, False)),
    "previewer": ({}, {"agent": PREVIEWER}, None, CardPage(TARGET, True)),
    "previewer's head": ({}, {"agent": PREVIEWER, "method": "HEAD"}, None, CardPage(TARGET, False)),
    "plus": ({}, PLUS, None, CardPage(TARGET, False)),
    "previewer's plus": ({}, PLUS | {"agent": PREVIEWER}, None, CardPage(TARGET, False)),
    "ignored query": ({}, QUERY, WITH_QUERY, Redirect(TARGET, True)),
    "forwarded query": (FORWARDS, QUERY, None, Redirect(f"{TARGET}?a=1", True)),
    "plus with query": (FORWARDS, QUERY | PLUS, None, CardPage(f"{TARGET}?a=1", False)),
    "about to expire": ({"expires_at": NOW + 1}, {}, None, Redirect(TARGET, True)),
    "just expired": ({"expires_at": NOW}, {}, None, ENDED),
    "plus, expired": ({"expires_at": 0}, PLUS, None, ENDED),
    "deleted": ({"target": ""}, {}, None, ENDED),
    "expired and taken down": ({"expires_at": NOW}, {}, SITE, ENDED),
    "site taken down": ({}, {}, SITE, REMOVED),
    "previewer, taken down": ({}, {"agent": PREVIEWER}, SITE, REMOVED),
    "plus, taken down": ({}, PLUS, SITE, REMOVED),
    "query taken down": (FORWARDS, QUERY, WITH_QUERY, REMOVED),
    "other query taken down": (FORWARDS, {}, WITH_QUERY, Redirect(TARGET, True)),
    "short link taken down": ({}, {}, ("url", hosts.short_url(LINK.name)), REMOVED),
    "our own site taken down": (
        {"name": ("go.test", "mill")},
        {},
        ("domain", "go.test"),
        Redirect(TARGET, True),
    ),
}


@pytest.mark.parametrize(("link", "visit", "takedown", "decision"), CASES.values(), ids=CASES)
def test_decision(link, visit, takedown, decision):
    takedowns = Blocklist([Block(1, *takedown, "other")] if takedown else [])

    assert decide(replace(LINK, **link), replace(VISIT, **visit), takedowns) == decision


def test_only_a_link_whose_redirect_cannot_vary_is_static():
    assert is_static(LINK)
    assert not is_static(replace(LINK, forwards_query=True))
    assert not is_static(replace(LINK, expires_at=NOW))


@pytest.fixture
def clicks(monkeypatch):
    counted = []
    monkeypatch.setattr(buffer.pending, "add", counted.append)
    return counted


@pytest.fixture
def ask_fast_path(api, monkeypatch):
    """Calls the fast path in this process. Its hot cache lasts until the test clears it."""
    monkeypatch.setattr(change_feed.follower, "has_started", True)
    monkeypatch.setattr(fast_path._hot, "_expires", float("inf"))
    monkeypatch.setattr(fast_path._hot, "_entries", {})

    def ask(method, path, query, headers):
        pairs = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        scope = {"method": method, "path": path, "query_string": query.encode(), "headers": pairs}
        return runner.run(fast_path.answer(scope))

    with asyncio.Runner() as runner:
        yield ask


def test_the_fast_path_and_the_view_give_the_same_answer_and_count_the_same(
    api, site, ask_fast_path, clicks
):
    kinds = {
        "plain": {},
        "forwards": {"forward_query": True},
        "expiring": {"expires_at": datetime(8000, 1, 1, tzinfo=UTC)},
        "expired": {"expires_at": datetime(2000, 1, 1, tzinfo=UTC)},
        "disabled": {"enabled": False},
        "falls-back": {"enabled": False, "fallback_url": site.url("/over")},
        "ruled": {"rules": [{"if": {"device": ["desktop"]}, "url": site.url("/desktop")}]},
        "locked": {"password": "secret"},
        "deleted": {},
        "removed": {},
    }
    for code, fields in kinds.items():
        make(api, site.url(f"/{code}"), code=code, card={"title": "Mill"}, **fields)
    api.delete(f"{LINKS}/deleted")
    for path in ("/removed", "/forwards?bad=1"):
        api.post("/api/v1/takedowns", {"url": site.url(path), "note": "Test"})
    visitors = [
        {"User-Agent": CRAWLER},
        {"User-Agent": BROWSER, "Accept": "text/html", "Referer": "https://news.example/"},
        {"User-Agent": "curl/8.5.0"},
    ]
    visits = list(itertools.product(("GET", "HEAD"), ("a=1", "", "bad=1"), visitors))
    view, statuses = Client(), set()

    def counted():
        found = [(link_id, *details) for link_id, _day, *details in clicks]
        clicks.clear()
        return found

    for code, ending in itertools.product([*kinds, "unknown"], ("", "+")):
        path = f"/s/{code}{ending}"
        for method, query, headers in visits:
            expected = view.generic(method, f"{path}?{query}", headers=headers)
            expected_clicks = counted()
            statuses.add(expected.status_code)
            # First with what the previous visitor left in the hot cache, then with nothing in it.
            for is_cold in (False, True):
                if is_cold:
                    fast_path._hot.clear()
                reply = ask_fast_path(method, path, query, headers)
                case = (method, path, query, headers, is_cold)
                if expected.status_code == 200:  # A card page: the view shows and counts it.
                    assert (reply, counted()) == (None, []), case
                    continue
                assert (reply.status, counted()) == (expected.status_code, expected_clicks), case
                for name in ("location", "cache-control"):
                    sent = dict(reply.headers).get(name.encode(), b"").decode()
                    assert sent == expected.get(name, ""), case
                assert method == "HEAD" or reply.body == expected.content, case
    assert statuses == {200, 302, 404, 410}


def test_while_the_database_is_silent_the_fast_path_redirects_crawlers(
    api, ask_fast_path, clicks, monkeypatch
):
    make(api, code="mill")
    crawler = {"User-Agent": CRAWLER}
    assert ask_fast_path("GET", "/s/mill", "", crawler) is None

    monkeypatch.setattr(silence, "is_silent", lambda: True)

    assert ask_fast_path("GET", "/s/mill", "", crawler) == replies.redirect(TARGET)
    assert ask_fast_path("GET", "/s/mill+", "", crawler) is None
    assert len(clicks) == 1
