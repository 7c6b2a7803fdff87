import threading

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from events import card_events, relay
from events.models import Event, FollowedLink, Ref
from fetcher.links import parse_link
from moderation import targets
from moderation.models import Change, Takedown
from moderation.signals import takedowns_changed
from previews import overrides
from previews.models import Card
from tests.events.feed_reader import FeedReader, client_of, outline
from tests.support.asking import age_cards, card_of, refresh, settle
from tests.support.sites import image, page, redirect


@pytest.fixture
def mill(feed, site):
    """A page whose card the message "m1" has been told of."""
    site.routes["/news/mill"] = page("The mill")
    feed.send("m1", site.url("/news/mill"))
    assert outline(feed.next()) == [("card.ready", ["m1"], "The mill")]
    return site.url("/news/mill")


def take_down(api, **target):
    response = api.post("/api/v1/takedowns", {"note": "Reported", "category": "abuse", **target})
    return f"/api/v1/takedowns/{response.json()['id']}"


def test_spellings_of_one_card_are_each_told_with_their_own_link(feed, site, settings, tmp_path):
    settings.LINKCARD_SITES_FILE = str(tmp_path / "sites.toml")
    (tmp_path / "sites.toml").write_text(f'[clips]\nhosts = ["{site.host}"]\nstart = ["t"]\n')
    site.routes["/clip"] = page("Otters")
    for ref, seconds in [("m1", 5), ("m2", 90)]:
        link = site.url(f"/clip?t={seconds}")
        feed.send(ref, link)
        event = feed.next()
        assert (event["refs"], event["url"], event["card"]["url"]) == ([ref], link, link)
    assert site.hits("/clip") == 1


def test_a_message_hears_of_each_card_when_it_is_ready(api, feed, site):
    gate = threading.Event()
    site.routes |= {"/a": page("A", "/a.png") | {"gate": gate}, "/a.png": image()}
    results = feed.send("m1", site.url("/a?utm_source=chat"), site.url("/missing"), "ftp://x")
    assert results[0]["card"]["status"] == "pending"
    plain = feed.next()
    assert (plain["type"], plain["card"]["status"]) == ("card.ready", "plain")
    gate.set()
    event = feed.next()
    assert event == {
        "id": event["id"],
        "at": event["at"],
        "type": "card.ready",
        "refs": ["m1"],
        "url": site.url("/a"),
        "card": card_of(api, site.url("/a")),
        "link": None,
    }
    assert event["card"]["image"]
    assert feed.rest() == []


def test_a_known_card_is_announced_to_a_new_ref_only_and_once(feed, mill):
    for ref in ("m2", "m2", "m1"):
        feed.send(ref, mill)
    assert outline(*feed.rest()) == [("card.ready", ["m2"], "The mill")]


def test_a_refresh_speaks_only_if_the_card_changed(api, feed, site, mill):
    age_cards(hours=1)
    assert refresh(api, mill).status_code == 200
    assert feed.rest() == []
    site.routes["/news/mill"] = {"status": 503}
    refresh(api, mill)
    assert feed.rest() == []
    site.routes["/news/mill"] = page("The new mill")
    refresh(api, mill)
    assert outline(*feed.rest()) == [("card.changed", ["m1"], "The new mill")]


def test_a_change_is_announced_though_its_process_never_told_the_relay(
    api, feed, site, mill, monkeypatch
):
    monkeypatch.setattr(relay, "look_at", lambda key: None)
    monkeypatch.setattr(card_events, "LOOK_AGAIN", card_events.LOOK_AGAIN / 50)
    site.routes["/news/mill"] = page("The new mill")
    refresh(api, mill)
    assert outline(*feed.rest()) == [("card.changed", ["m1"], "The new mill")]


def test_an_override_and_its_end_are_changes(feed, mill):
    override = overrides.save(parse_link(mill), title="Corrected")
    assert outline(feed.next()) == [("card.changed", ["m1"], "Corrected")]
    overrides.remove(override)
    assert outline(*feed.rest()) == [("card.changed", ["m1"], "The mill")]


@pytest.mark.parametrize("reach", ["url", "prefix", "domain"])
def test_a_takedown_and_its_restore_reach_links_that_end_there(
    api, feed, site, mill, make_site, reach
):
    shortener = make_site({"/x": redirect(mill), "/other": page("Other")})
    feed.send("m2", shortener.url("/x"), shortener.url("/other"))
    assert len([feed.next(), feed.next()]) == 2
    target = {"url": mill, "prefix": site.url("/news/"), "domain": site.host}[reach]
    takedown = take_down(api, **{reach: target})
    removed = feed.rest()
    assert sorted(outline(*removed)) == [("card.removed", [ref], None) for ref in ("m1", "m2")]
    assert {event["card"]["reason"] for event in removed} == {"abuse"}
    api.delete(takedown)
    restored = sorted(outline(*feed.rest()))
    assert restored == [("card.restored", [ref], "The mill") for ref in ("m1", "m2")]


def test_earlier_events_do_not_show_a_card_that_is_taken_down(api, feed, mill):
    take_down(api, url=mill)
    assert b"The mill" not in api.get("/api/v1/events").content


def test_a_link_that_was_down_from_the_start_is_fetched_on_its_restore(api, feed, site):
    site.routes["/"] = page("The mill")
    takedown = take_down(api, url=site.url())
    feed.send("m1", site.url())
    assert outline(feed.next()) == [("card.removed", ["m1"], None)]
    assert site.connections == 0
    api.delete(takedown)
    assert outline(feed.next()) == [("card.restored", ["m1"], "The mill")]


def test_a_takedown_of_the_image_alone_is_a_change(api, feed, site, make_site):
    photos = make_site({"/a.png": image()})
    site.routes["/"] = page("The mill", photos.url("/a.png"))
    feed.send("m1", site.url())
    assert feed.next()["card"]["image"]
    take_down(api, domain=photos.host)
    event = feed.next()
    assert (event["type"], event["card"]["image"]) == ("card.changed", None)


def test_a_ref_outlives_its_card(api, feed, site, mill, make_site):
    shortener = make_site({"/x": redirect(mill)})
    feed.send("m2", shortener.url("/x"))
    feed.next()
    Card.objects.all().delete()
    age_cards(days=0)
    take_down(api, domain=site.host)
    assert sorted(outline(feed.next(), feed.next())) == [
        ("card.removed", [ref], None) for ref in ("m1", "m2")
    ]


@pytest.mark.parametrize("names_targets", [True, False])
def test_takedowns_in_bulk_are_announced_by_their_signal(feed, site, mill, names_targets):
    target = targets.parse("domain", site.host)
    with transaction.atomic():
        Takedown.objects.bulk_create([Takedown(reach=target.reach, target=target.value)])
        Change.announce(Takedown.topic)
        takedowns_changed.send(Takedown, targets=[target] if names_targets else None)
    assert outline(*feed.rest()) == [("card.removed", ["m1"], None)]


def test_an_account_hears_only_of_its_own_messages(api, feed, mill):
    other, bystander = FeedReader(client_of("other")), FeedReader(client_of("bystander"))
    other.send("theirs", mill)
    assert outline(other.next()) == [("card.ready", ["theirs"], "The mill")]
    take_down(api, url=mill)
    assert [[event["refs"] for event in each.rest()] for each in (feed, other, bystander)] == [
        [["m1"]],
        [["theirs"]],
        [],
    ]


def test_many_refs_of_one_link_share_events(api, feed, mill, monkeypatch):
    monkeypatch.setattr(card_events, "REFS_PER_EVENT", 2)
    for ref in ("m2", "m3"):
        feed.send(ref, mill)
    feed.rest()
    take_down(api, url=mill)
    assert [event["refs"] for event in feed.rest()] == [["m1", "m2"], ["m3"]]


def test_each_language_is_followed_by_itself(api, feed, site):
    site.routes["/"] = lambda request: page(request.headers["Accept-Language"][:2])
    feed.send("m1", site.url(), lang="de")
    feed.send("m2", site.url(), lang="fr")
    assert sorted(outline(feed.next(), feed.next())) == [
        ("card.ready", ["m1"], "de"),
        ("card.ready", ["m2"], "fr"),
    ]


def test_an_expired_ref_hears_nothing(api, feed, mill):
    Ref.objects.update(expires_at=timezone.now())
    take_down(api, url=mill)
    assert feed.rest() == []


def test_without_a_ref_nothing_is_recorded_and_a_cached_request_runs_no_query(api, feed, site):
    site.routes["/"] = page()
    card_of(api, site.url())
    settle()
    with CaptureQueriesContext(connection) as queries:
        assert feed.send(None, site.url())[0]["card"]["status"] == "ready"
    assert len(queries) == 0
    assert not any(model.objects.exists() for model in (Ref, FollowedLink, Event))


@pytest.mark.parametrize("ref", ["", "x" * 201, "a\0b", ["m1"], True])
def test_a_bad_ref_is_refused_by_name(api, site, ref):
    problem = api.post("/api/v1/previews", {"urls": [site.url()], "ref": ref}).json()
    assert (problem["status"], problem["detail"][:4], site.connections) == (400, "ref:", 0)


@pytest.mark.parametrize(("ref", "heard"), [(" é😀'\" ", " é😀'\" "), (1027, "1027")])
def test_a_ref_comes_back_as_it_was_sent(feed, mill, ref, heard):
    feed.send(ref, mill)
    assert feed.next()["refs"] == [heard]
