"""An account's share follows its link from the request to the card's image."""

import threading

import pytest
from prometheus_client import REGISTRY

from backends import current, shares
from moderation import fetch_gate
from previews.models import Card
from tests.support.asking import card_of, preview
from tests.support.sites import eventually, image, page, redirect


def on_behalf_of(account):
    """What the ASGI app does for each request."""
    return shares.on_behalf_of(shares.Claimant(account))


def refusals(bound):
    return REGISTRY.get_sample_value("linkcard_queue_refusals_total", {"bound": bound}) or 0


@pytest.fixture
def pushed(monkeypatch):
    """The accounts of the jobs that join the queues."""
    accounts, push = [], current.queues().push

    def record(domain, job, **limits):
        accounts.append(job.account)
        return push(domain, job, **limits)

    monkeypatch.setattr(current.queues(), "push", record)
    return accounts


def test_redirects_and_images_use_the_share_of_the_account_that_asked(api, make_site, pushed):
    home = make_site({"/": page("Page", "/a.jpg"), "/a.jpg": image(200, 100)})
    with on_behalf_of("account:7"):
        assert card_of(api, make_site({"/": redirect(home.url())}).url())["image"]
    assert pushed == ["account:7"] * 3


def test_a_burst_on_a_site_turns_no_other_account_away_and_costs_no_image(api, site, settings):
    settings.LINKCARD_QUEUE_SIZE, before = 2, refusals("site")
    gate = threading.Event()
    site.routes["*"] = image(200, 100)
    site.routes |= {f"/{n}": page("Page", f"/{n}.jpg") | {"gate": gate} for n in range(9)}
    burst = [preview(api, site.url(f"/{n}"), wait=0).json()["reason"] for n in range(8)]
    with on_behalf_of("account:7"):
        answer = preview(api, site.url("/8"), wait=0)
    gate.set()
    assert burst == [None] * 7 + ["busy"]
    assert refusals("site") == before + 1
    assert answer.status_code == 202
    assert eventually(lambda: sum(bool(card.picture) for card in Card.objects.all()) == 8, 60)


def test_a_full_backlog_refuses_new_links_and_names_the_cause(api, site, settings):
    settings.LINKCARD_QUEUE_MEGABYTES, before = 0, refusals("memory")
    current.queues.cache_clear()
    card = card_of(api, site.url())
    assert (card["reason"], card["retryable"]) == ("busy", True)
    assert Card.objects.get().detail == "The queue of waiting fetches is full."
    assert (refusals("memory"), site.requests) == (before + 1, [])


def test_one_account_cannot_use_up_the_browsers_budget(settings):
    settings.LINKCARD_HEADLESS_PER_MINUTE = 30

    def granted(account):
        return sum(fetch_gate._take_browser_budget(f"{account}{n}", account) for n in range(40))

    assert [granted(account) for account in "abcd"] == [26, 2, 2, 0]


@pytest.mark.parametrize("route", ["single", "batch"])
def test_the_service_serves_a_sites_accounts_in_turn(stack, site, route):
    gate, key = threading.Event(), stack.create_key(f"turns-{route}")
    site.routes["*"] = page() | {"gate": gate}
    for start in (0, 20):
        urls = [site.url(f"/{number}") for number in range(start, start + 20)]
        stack.post("/api/v1/previews", {"urls": urls, "wait": 0})
    if route == "single":
        stack.preview(site.url("/other"), key=key, wait=0)
    else:
        stack.post("/api/v1/previews", {"urls": [site.url("/other")], "wait": 0}, key=key)
    gate.set()
    assert eventually(lambda: len(site.requests) == 41, 60)
    assert [request.path for request in site.requests].index("/other") < 30
