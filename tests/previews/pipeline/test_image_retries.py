"""A card whose image host is down keeps its page, and only the image is tried again."""

import threading
from datetime import datetime, timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from imaging.models import Image
from moderation.models import Change, Takedown
from previews import tasks
from previews.models import Card
from previews.pipeline import choose_image
from tests.support.asking import age_cards, card_of, refresh, settle
from tests.support.sites import eventually, image, page


@pytest.fixture
def host(api, site, make_site):
    """The image's host, which is down when the card of `site` is made."""
    host = make_site({"/a": {"status": 500}})
    site.routes["/"] = page("Text", host.url("/a"))
    card = card_of(api, site.url())
    assert (card["status"], card["image"], card["retryable"]) == ("ready", None, True)
    return host


def let_pass(span):
    age_cards(seconds=span.total_seconds())
    Card.objects.update(image_retry_at=F("image_retry_at") - span)
    Image.objects.update(checked_at=F("checked_at") - span)


def pause():
    return Card.objects.get().image_retry_at - timezone.now()


def retry():
    """Let the pause pass, and run beat's task until it has the result of the fetch."""
    let_pass(pause() + timedelta(seconds=1))
    tasks.heal()
    assert eventually(lambda: not Image.objects.exclude(lease="").exists())
    let_pass(choose_image.RETRY_POLL)
    tasks.heal()


def test_the_page_is_not_fetched_again(api, site, host):
    card = card_of(api, site.url())
    fetched_at, fresh_until = (
        datetime.fromisoformat(card[n]) for n in ("fetched_at", "fresh_until")
    )
    assert fresh_until - fetched_at == timedelta(hours=24)
    age_cards(minutes=6)
    card_of(api, site.url())
    settle()
    assert site.hits("/") == 1


def test_pauses_double_and_the_image_comes_when_its_host_is_back(api, site, host):
    pauses = []
    for _ in range(7):
        tasks.heal()  # Nothing is due yet.
        pauses.append(pause() / timedelta(minutes=1))
        retry()
    assert pauses == pytest.approx([5, 10, 20, 40, 80, 160, 180], rel=0.25)
    assert (site.hits("/"), host.hits("/a")) == (1, 8)

    host.routes["/a"] = image()
    retry()
    card = card_of(api, site.url())
    assert (api.get(card["image"]["url"]).status_code, card["retryable"]) == (200, False)
    assert (site.hits("/"), Card.objects.get().image_retry_at) == (1, None)
    assert Change.objects.filter(topic="cards", subject=Card.objects.get().key).exists()


def test_oembed_consumers_are_told_to_ask_again_soon(api, site, host):
    assert 0 < api.get("/oembed", {"url": site.url()}).json()["cache_age"] <= 300


def test_retries_end_when_the_image_is_gone(api, site, host):
    host.routes["/a"] = {"status": 404}
    retry()
    assert not card_of(api, site.url())["retryable"]
    assert Card.objects.get().image_retry_at is None


def test_retries_end_when_the_card_expires(api, site, host):
    let_pass(timedelta(hours=25))
    tasks.heal()
    assert (Card.objects.get().image_retry_at, host.hits("/a")) == (None, 1)


def test_a_refresh_during_a_retry_fetches_the_page(api, site, host):
    gate = threading.Event()
    host.routes["/a"] = image() | {"gate": gate}
    let_pass(timedelta(minutes=6))
    tasks.heal()
    site.routes["/"] = page("Without an image")
    card = refresh(api, site.url()).json()
    gate.set()
    assert (card["title"], card["retryable"]) == ("Without an image", False)
    assert Card.objects.get().image_retry_at is None


def test_a_taken_down_image_is_not_fetched_and_comes_soon_after_the_restore(api, site, host):
    host.routes["/a"] = image()
    takedown = Takedown.objects.create(reach="url", target=host.url("/a"), category="legal")
    for _ in range(3):
        retry()
    assert (host.hits("/a"), pause() <= timedelta(minutes=5)) == (1, True)
    takedown.delete()
    retry()
    assert card_of(api, site.url())["image"]
