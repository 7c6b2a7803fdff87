import threading
from datetime import UTC, datetime, timedelta

import pytest

from backends import current
from fetcher.jobs import dispatch
from moderation.models import DomainRule
from previews import cards
from previews.models import Card
from previews.pipeline import saving
from previews.upkeep import early_refresh, sweep
from tests.support.asking import age_cards, card_of, preview, refresh, settle
from tests.support.sites import eventually, image, page


def lifetime(card):
    return datetime.fromisoformat(card["fresh_until"]) - datetime.fromisoformat(card["fetched_at"])


def test_lifetimes(api, make_site):
    today = datetime.now(UTC).isoformat(timespec="seconds")
    site = make_site({"/usual": page(), "/news": page(article_published_time=today)})
    ruled = make_site({"*": page()})
    DomainRule.objects.create(domain=ruled.address, lifetime=timedelta(days=3))
    urls = [site.url("/usual"), site.url("/news"), site.url("/missing"), ruled.url()]
    minutes = [lifetime(card_of(api, url)) / timedelta(minutes=1) for url in urls]
    assert minutes == [24 * 60, 120, 5, 3 * 24 * 60]


def test_a_failure_is_cached_for_five_minutes(api, site):
    site.routes["/"] = {"status": 500}
    assert card_of(api, site.url())["retryable"]
    site.routes["/"] = page("Mended")
    age_cards(minutes=4)
    assert card_of(api, site.url())["status"] == "plain"
    age_cards(minutes=2)
    assert card_of(api, site.url())["title"] == "Mended"


def test_an_expired_card_is_served_while_one_conditional_request_renews_it(api, site):
    date, gate = "Mon, 05 Jan 2026 10:00:00 GMT", threading.Event()
    site.routes |= {"/": page("Same", "/a"), "/a": image()}
    site.routes["/"]["headers"] |= {"ETag": '"v1"', "Last-Modified": date}
    first = card_of(api, site.url())
    age_cards(hours=25)
    site.routes["/"] = {"status": 304, "gate": gate}

    assert [card_of(api, site.url(), wait=0)["title"] for _ in range(5)] == ["Same"] * 5
    gate.set()
    settle()

    renewed, asked = card_of(api, site.url()), site.requests[-1].headers
    assert (asked["If-None-Match"], asked["If-Modified-Since"]) == ('"v1"', date)
    assert (site.hits("/"), renewed["image"]) == (2, first["image"])
    assert renewed["fresh_until"] >= first["fresh_until"]


@pytest.mark.parametrize(("status", "outcome"), [(503, "ready"), (404, "plain"), (410, "plain")])
def test_only_a_passing_failure_keeps_the_last_good_card(api, site, status, outcome):
    site.routes["/"] = page("Good")
    card_of(api, site.url())
    site.routes["/"] = {"status": status}
    card = refresh(api, site.url()).json()
    assert (card["status"], card["title"] == "Good") == (outcome, outcome == "ready")


def test_no_card_is_served_after_seven_days(api, site):
    site.routes["/"] = page("Ancient")
    card_of(api, site.url())
    age_cards(days=7, minutes=1)
    site.routes["/"] = {"status": 503}
    assert card_of(api, site.url())["status"] == "plain"


def test_an_account_can_ask_for_younger_cards(api, site):
    site.routes["/"] = page("Old")
    card_of(api, site.url())
    site.routes["/"] = page("New")
    age_cards(minutes=20)
    assert card_of(api, site.url())["title"] == "Old"
    api.account.max_card_age = timedelta(minutes=10)
    api.account.save()
    assert card_of(api, site.url())["title"] == "New"


def test_only_cards_in_demand_are_renewed_before_they_expire(api, site):
    site.routes["*"] = page()
    for path in ("/wanted", "/idle"):
        card_of(api, site.url(path))
    age_cards(hours=23)
    for path in ["/idle"] + ["/wanted"] * 3:
        card_of(api, site.url(path))
    early_refresh.report()
    cards.refresh_wanted()
    settle()
    assert (site.hits("/wanted"), site.hits("/idle")) == (2, 1)


def test_unused_cards_are_swept_in_batches(api, site):
    site.routes["*"] = page()
    for number in range(3):
        card_of(api, site.url(f"/{number}"))
    age_cards(days=8)
    card_of(api, site.url("/in-use"))
    assert [sweep.sweep(batch=2) for _ in range(3)] == [2, 1, 0]
    assert Card.objects.get().url == site.url("/in-use")


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_pauses_the_sites_queue(api, site, status):
    site.routes |= {"/": {"status": status, "headers": {"Retry-After": "3"}}, "/next": page()}
    assert card_of(api, site.url())["retryable"]
    assert preview(api, site.url("/next"), wait=0).status_code == 202
    assert current.queues().backlog().waiting == 1
    assert eventually(lambda: dispatch.reap() or site.hits("/next"))


def test_a_card_goes_ahead_of_an_image_that_sits_in_a_paused_queue(api, make_site):
    images = make_site({"*": image()})
    site = make_site({"/": page("Text", images.url("/a"))})
    current.queues().pause(images.address, 3)
    assert eventually(lambda: preview(api, site.url(), wait=0).json()["title"] == "Text")
    past = datetime.now(UTC) - timedelta(seconds=20)
    assert eventually(lambda: not current.queues().backlog().running)
    Card.objects.update(checked_at=past, leased_until=past)
    saving.heal()
    assert card_of(api, site.url(), wait=0)["title"] == "Text"
    assert eventually(lambda: dispatch.reap() or card_of(api, site.url())["image"])
