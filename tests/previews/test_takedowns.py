"""Takedowns against everything that could outlive or outrun them."""

import threading

import pytest

from backends import current
from fetcher.links import parse_link
from imaging import sweep as image_sweeping
from moderation.models import Takedown
from previews import cards
from previews.card_cache import entry_of
from previews.models import Card
from previews.upkeep import sweep
from tests.support.asking import age_cards, card_of, preview, refresh, settle
from tests.support.sites import eventually, image, page, redirect


def take_down(target, reach="url"):
    return Takedown.objects.create(reach=reach, target=target, category="phishing", note="Test")


def test_a_removed_card_shows_nothing_of_the_page_in_any_language(api, site):
    site.routes |= {"/": page("Secret", "/a", description="Secret"), "/a": image()}
    address = card_of(api, site.url(), lang="de")["image"]["url"]
    takedown = take_down(site.url())
    fetches = len(site.requests)

    for response in (preview(api, site.url(), lang="de", include="raw"), refresh(api, site.url())):
        assert (response.json()["status"], response.json()["reason"]) == ("removed", "phishing")
        assert b"Secret" not in response.content
    assert (api.get(address).status_code, len(site.requests)) == (410, fetches)

    takedown.delete()
    assert card_of(api, site.url(), lang="de")["title"] == "Secret"
    assert api.get(address).status_code == 200


@pytest.mark.parametrize("cache_is_lost", [False, True])
def test_it_reaches_a_card_stored_through_a_redirect(api, make_site, cache_is_lost):
    bad = make_site({"*": page()})
    shortener = make_site({"*": redirect(bad.url("/x"))})
    card_of(api, shortener.url("/old"))
    take_down(bad.address, "domain")
    if cache_is_lost:
        current.cache.cache_clear()
    age_cards(hours=25 if cache_is_lost else 0)
    assert {card_of(api, shortener.url(path))["status"] for path in ("/old", "/new")} == {"removed"}
    assert len(bad.requests) == 1


def test_a_redirect_within_a_site_does_not_get_past_a_prefix(api, site):
    site.routes |= {"/door": redirect("/%62ad/page?x=1"), "*": page("Behind")}
    takedown = take_down(site.url("/bad/"), "prefix")
    assert card_of(api, site.url("/door"))["status"] == "removed"
    assert [request.path for request in site.requests] == ["/door"]
    takedown.delete()
    assert card_of(api, site.url("/door"))["title"] == "Behind"


def test_it_holds_through_fetches_in_flight_and_in_the_queue(api, site):
    gate = threading.Event()
    site.routes["*"] = page("Late", "/a") | {"gate": gate}
    urls = [site.url(f"/{n}") for n in range(8)]
    for url in urls:
        preview(api, url, wait=0)
    assert eventually(lambda: site.busy == 5)
    take_down(site.address, "domain")
    gate.set()
    settle()
    assert {card_of(api, url)["status"] for url in urls} == {"removed"}
    assert len(site.requests) == 5
    assert not any(card.content for card in Card.objects.all())


def test_a_shared_image_goes_with_the_last_live_card_or_by_itself(api, site):
    site.routes |= {"/a": image(), "*": page("Kept", "/a")}
    address, _ = (card_of(api, site.url(path))["image"]["url"] for path in ("/1", "/2"))
    take_down(site.url("/2"))
    assert api.get(address).status_code == 200
    last = take_down(site.url("/1"))
    assert api.get(address).status_code == 410

    last.delete()
    take_down(site.url("/a"))
    card = card_of(api, site.url("/1"), include="raw")
    assert (card["title"], card["image"], card["raw"]["image_source"]) == ("Kept", None, None)
    assert api.get(address).status_code == 410


def test_it_reaches_the_image_of_a_card_that_was_swept(api, site):
    site.routes |= {"/": page(image="/a"), "/a": image()}
    address = card_of(api, site.url())["image"]["url"]
    age_cards(days=8)
    assert (sweep.sweep(), image_sweeping.sweep()) == (1, 0)
    take_down(site.url())
    assert api.get(address).status_code == 410
    assert card_of(api, site.url())["status"] == "removed"


def test_a_link_that_redirects_to_an_image_does_not_take_it_from_other_cards(api, site):
    site.routes |= {"/short": redirect("/a"), "/a": image(), "/": page(image="/a")}
    address = card_of(api, site.url("/short"))["image"]["url"]
    card_of(api, site.url())
    take_down(site.url("/short"))
    assert card_of(api, site.url())["image"]["url"] == address
    assert api.get(address).status_code == 200


def test_a_waiter_waits_for_the_takedown_that_another_process_has_acted_on(api, site):
    link = parse_link(site.url())
    ended = entry_of(Card.new(link))  # Pending, and no longer being fetched.
    watch = cards.watch(link, ended, None)
    assert not watch.is_done
    take_down(site.url())
    assert watch.is_done
