"""A list's entry acts as a takedown."""

import pytest
from django.utils import timezone

from events import relay
from imaging import cdn_purge
from moderation import blocklist, targets
from moderation.models import Purge
from moderation.subscriptions import manage
from tests.events.feed_reader import FeedReader, outline
from tests.support.asking import card_of
from tests.support.sites import eventually, image, page, redirect
from tests.support.staff import command


def verdict(api, url):
    card = card_of(api, url)
    return card["status"], card["reason"]


def test_a_listed_url_is_removed_unfetched_and_its_site_is_not(api, site, subscribe):
    site.routes |= {"*": page(), "/to-bad": redirect("/bad")}
    subscribe(site.url("/bad"))
    assert verdict(api, site.url("/bad")) == ("removed", "phishing")
    assert verdict(api, site.url("/to-bad")) == ("removed", "phishing")
    assert verdict(api, site.url("/bad/not")) == ("ready", None)
    assert site.hits("/bad") == 0


def test_a_listed_host_takes_its_cards_images_and_short_links(api, site, make_site, subscribe):
    other = make_site({"/": page("Kept", site.url("/a"))})
    site.routes |= {"/": page(), "/a": image()}
    address = card_of(api, other.url())["image"]["url"]
    short = api.post("/api/v1/links", {"url": site.url()}).json()["short_url"]
    assert verdict(api, site.url()) == ("ready", None)

    subscribe(site.host)
    assert verdict(api, site.url()) == ("removed", "phishing")
    assert card_of(api, other.url())["image"] is None
    assert [api.get(each).status_code for each in (address, short)] == [410, 410]
    assert "phishing" in api.post("/api/v1/links", {"url": site.url("/b")}).json()["detail"]

    command("block_list", "remove", "feed")
    assert [api.get(each).status_code for each in (address, short)] == [200, 302]


def test_a_host_above_a_public_suffix_covers_what_is_below(subscribe):
    subscribe("amazonaws.com")
    assert blocklist.find(["bucket.s3.amazonaws.com/a"]).target == "amazonaws.com"


@pytest.mark.parametrize(
    "listed", ["https://youtu.be/abcdefghijk", "https://www.youtube.com/watch?v=abcdefghijk"]
)
def test_every_spelling_of_a_listed_page_is_blocked_or_exempt(subscribe, listed):
    spellings = ["youtu.be/abcdefghijk", "m.youtube.com/watch?v=abcdefghijk"]
    subscribe(listed)
    assert all(blocklist.find([spot]) for spot in spellings)
    manage.exempt(targets.parse("url", spellings[0]), "Checked")
    assert not blocklist.find(spellings)


def test_an_exemption_lifts_lists_for_its_target_alone(api, subscribe):
    subscribe("a.example", "b.example")
    link, _ = manage.exempt(targets.parse("url", "a.example/fine"), "Checked")
    manage.exempt(targets.parse("domain", "b.example"), "Checked")
    api.post("/api/v1/takedowns", {"url": "b.example/x", "note": "Ours", "category": "legal"})
    assert not blocklist.find(["a.example/fine", "www.b.example/"])
    assert blocklist.find(["a.example/fine", "a.example/other"]).list_name == "feed"
    assert blocklist.find(["a.example/other", "b.example/x"]).category == "legal"
    manage.end_exemption(link)
    assert blocklist.find(["a.example/fine"])


def test_syncs_and_exemptions_make_events(api, site, subscribe):
    site.routes["/"] = page("The mill")
    with relay.thread.running():
        feed = FeedReader(api)
        feed.send("m1", site.url())
        assert feed.next()["type"] == "card.ready"
        subscribe(site.host)
        assert outline(*feed.rest()) == [("card.removed", ["m1"], None)]
        exemption, _ = manage.exempt(targets.parse("url", site.url()), "Checked")
        assert outline(*feed.rest()) == [("card.restored", ["m1"], "The mill")]
        manage.end_exemption(exemption)
        assert outline(*feed.rest()) == [("card.removed", ["m1"], None)]
        subscribe("other.example")
        assert outline(*feed.rest()) == [("card.restored", ["m1"], "The mill")]


def test_newly_listed_images_are_purged_from_the_cdn(api, site, subscribe, settings, monkeypatch):
    settings.LINKCARD_PURGE_HOOK, purged = "the.hook", []
    monkeypatch.setattr(cdn_purge, "import_string", lambda name: purged.append)
    site.routes |= {"/bad": page(image="/1"), "/good": page(image="/2"), "*": image()}
    bad, _ = (card_of(api, site.url(path))["image"]["url"] for path in ("/bad", "/good"))
    for more in ([], ["other.example"]):
        subscribe(site.url("/bad"), *more)
        while Purge.objects.update(due_at=timezone.now()):
            cdn_purge.run_next()
    assert [(urls[0], len(urls)) for urls in purged] == [(bad, 6)]


def test_beat_syncs_a_list_into_every_process(stack, site, make_site):
    site.routes["*"] = page()
    publisher = make_site({"/": {"body": f"0.0.0.0 {site.host}\n"}})
    stack.run("block_list", "add", "by-beat", publisher.url(), "--category", "malware")
    try:
        for base in stack.bases:
            assert eventually(lambda b=base: stack.card(site.url(), base=b)["reason"], 120)
            assert stack.card(site.url(), base=base)["reason"] == "malware"
    finally:
        stack.run("block_list", "remove", "by-beat")
    assert eventually(lambda: stack.card(site.url())["status"] == "ready")
