"""Refreshes and script redirects are redirects: the guard, the limits and takedowns hold."""

import json

import pytest

from moderation.models import Takedown
from tests.support.asking import card_of
from tests.support.sites import Listener, page


def by_script(url):
    return page("Redirecting…", head=f"<script>location.replace({json.dumps(url)})</script>")


def by_refresh(url):
    return page(None, head=f'<meta http-equiv="refresh" content="4; url={url}">')


@pytest.fixture(params=[by_script, by_refresh])
def stub(request):
    return request.param


def test_a_stub_reaches_no_listener_that_the_policy_refuses(api, site, stub):
    with Listener() as private:
        site.routes["/"] = stub(private.url())
        card = card_of(api, site.url())
        assert (card["reason"], private.connections) == ("private_address", 0)


def test_stubs_count_against_the_limit_of_redirects(api, site, stub):
    site.routes["*"] = lambda request: stub(f"{request.path}x")
    assert card_of(api, site.url())["reason"] == "too_many_redirects"
    assert len(site.requests) == 6


def test_a_stub_does_not_lead_around_a_takedown(api, site, make_site, stub):
    target = make_site({"/": page("Prizes")})
    site.routes["/"] = stub(target.url())
    Takedown.objects.create(reach="url", target=target.url(), note="Test")
    assert (card_of(api, site.url())["status"], target.connections) == ("removed", 0)


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_good_oembed_answer_beats_a_shells_text(api, site, make_site, is_elsewhere):
    provider = make_site() if is_elsewhere else site
    provider.routes["/oembed"] = {"body": json.dumps({"title": "Otters at dusk"})}
    head = (
        f'<link rel=alternate type=application/json+oembed href="{provider.url("/oembed")}">'
        '<meta name=description content="Where clips live."><script src=/app.js></script>'
    )
    site.routes["/41"] = page(None, head=f"<title>Watch it all</title>{head}")
    card = card_of(api, site.url("/41"))
    assert (card["title"], card["description"]) == ("Otters at dusk", None)


@pytest.mark.parametrize(
    "answer",
    [
        {"status": 202, "headers": {"x-amzn-waf-action": "challenge"}},
        {"status": 401, "body": '<script id="anubis_challenge" type="application/json"></script>'},
        {"status": 403, "body": " " * 190_000 + "You've been blocked by network security."},
    ],
)
def test_a_challenge_is_a_bot_wall_whatever_its_status(api, site, answer):
    site.routes["/"] = answer
    assert card_of(api, site.url())["reason"] == "bot_wall"
