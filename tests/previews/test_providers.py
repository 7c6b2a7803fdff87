"""Known oEmbed providers give cards when their pages do not. Their names lead to a mock site."""

import json
from dataclasses import replace
from ipaddress import ip_address
from urllib.parse import parse_qs

import pytest

from fetcher.egress import resolver
from fetcher.egress.target import RequestTarget
from moderation.models import Takedown
from tests.support.asking import card_of
from tests.support.sites import image, page, redirect

YOUTUBE = "https://www.youtube.com/watch?v=otters"
VIMEO = "https://vimeo.com/41"
X = "https://x.com/odile/status/41"
REDDIT = "https://www.reddit.com/r/otters/comments/41/title/"
TIKTOK = "https://www.tiktok.com/@odile/video/41"
SPOTIFY = "https://open.spotify.com/track/41"

DOMAINS = ("youtube.com", "youtu.be", "vimeo.com", "x.com", "reddit.com", "tiktok.com")
NAMES = [*DOMAINS, *(f"*.{domain}" for domain in (*DOMAINS, "spotify.com", "thumbnails.test"))]

FRAME = '<iframe src="https://player.test/41" width="640" height="360"></iframe>'
QUOTE = "<blockquote><p>Otters</p></blockquote><script src='https://player.test/a.js'></script>"
THUMBNAIL = {"thumbnail_url": "https://cdn.thumbnails.test/a.jpg"}
ANSWERS = {
    YOUTUBE: {"type": "video", "title": "Otters", "html": FRAME, **THUMBNAIL},
    VIMEO: {"type": "video", "title": "Otters", "html": FRAME, **THUMBNAIL},
    X: {"type": "rich", "html": QUOTE},
    REDDIT: {"type": "rich", "title": "Otters", "html": QUOTE},
    TIKTOK: {"type": "video", "title": "Otters", "html": QUOTE, **THUMBNAIL},
    SPOTIFY: {"type": "rich", "title": "Otters", "html": FRAME, **THUMBNAIL},
}
CARDS = {
    YOUTUBE: ("YouTube", "video", "https://player.test/41"),
    VIMEO: ("Vimeo", "video", "https://player.test/41"),
    X: ("X", "page", None),
    REDDIT: ("Reddit", "page", None),
    TIKTOK: ("TikTok", "video", "https://www.tiktok.com/player/v1/41"),
    SPOTIFY: ("Spotify", "audio", "https://player.test/41"),
}
SIGN_IN = page("Log in", body='<form><input type="password"></form>')


def endpoint(request):
    (url,) = parse_qs(request.path.partition("?")[2])["url"]
    return {"body": json.dumps(ANSWERS[url])} if url in ANSWERS else {"status": 404}


@pytest.fixture
def web(make_site, monkeypatch):
    """Stands for every host. Its port replaces 443, which only root may listen on."""
    routes = {"/oembed": endpoint, "/api/oembed.json": endpoint, "/a.jpg": image()}
    site = make_site(routes, tls=True, names=NAMES)
    target_of = RequestTarget.of
    monkeypatch.setattr(resolver, "look_up", lambda name: [ip_address(site.address)])
    monkeypatch.setattr(RequestTarget, "of", lambda url: replace(target_of(url), port=site.port))
    return site


def assert_is_providers_card(card, url):
    assert (card["status"], card["title"], card["final_url"]) == ("ready", "Otters", url)
    assert (card["site_name"], card["kind"], card["embed"] and card["embed"]["url"]) == CARDS[url]
    assert bool(card["image"]) == ("thumbnail_url" in ANSWERS[url])


@pytest.mark.parametrize(
    "refusal", [{"status": 403}, {"raw": b""}, page(None, body="<div id=app></div>")]
)
def test_the_endpoint_stands_in_for_a_page_that_fails(api, web, refusal):
    web.routes["*"] = refusal
    for url in ANSWERS:
        assert_is_providers_card(card_of(api, url), url)


@pytest.mark.parametrize("status", [429, 503])
def test_a_provider_that_asks_for_a_pause_gives_a_plain_card_at_once(api, web, status):
    web.routes["*"] = {"status": status, "headers": {"Retry-After": "600"}}
    card = card_of(api, YOUTUBE)
    assert (card["status"], card["reason"], card["retryable"]) == ("plain", "http_error", True)
    assert len(web.requests) == 1


def test_an_endpoint_on_another_domain_is_asked_despite_a_pause(api, web):
    web.routes["*"] = {"status": 429, "headers": {"Retry-After": "600"}}
    url = "https://youtu.be/otters"
    web.routes["/oembed"] = {"body": json.dumps(ANSWERS[YOUTUBE])}
    assert card_of(api, url)["title"] == "Otters"


def test_a_page_that_never_answers_leaves_time_for_the_endpoint(api, web):
    web.routes["*"] = {"delay": 30}
    assert_is_providers_card(card_of(api, YOUTUBE), YOUTUBE)


@pytest.mark.parametrize(
    ("url", "wall"),
    [
        (YOUTUBE, "https://consent.youtube.com/login"),
        (VIMEO, "https://vimeo.com/login"),
        (TIKTOK, "https://www.tiktok.com/login"),
        (SPOTIFY, "https://accounts.spotify.com/login"),
    ],
)
def test_the_card_is_of_the_page_and_not_of_the_wall_before_it(api, web, url, wall):
    web.routes |= {"/login": SIGN_IN, "*": redirect(wall)}
    assert_is_providers_card(card_of(api, url), url)


def test_a_takedown_reaches_a_providers_card_through_a_redirect(api, web):
    web.routes |= {"/otters": redirect(YOUTUBE), "*": {"status": 403}}
    assert_is_providers_card(card_of(api, "https://youtu.be/otters"), YOUTUBE)
    Takedown.objects.create(reach="url", target=YOUTUBE, note="Test")
    assert card_of(api, "https://youtu.be/otters")["status"] == "removed"
