from moderation import audit, targets
from previews import erasing
from tests.events.feed_reader import FeedReader, client_of, outline
from tests.support.sites import eventually, page

LINKS = "/api/v1/links"


def test_a_links_life_is_told_by_both_ways(api, feed, receiver, site):
    made = api.post(LINKS, {"url": site.url(), "code": "mill", "password": "hunter22"}).json()
    created = feed.next()
    assert (created["type"], created["url"]) == ("link.created", made["short_url"])
    assert (created["link"], created["card"], created["refs"]) == (made, None, [])
    api.patch(f"{LINKS}/mill", {"title": "Spring"})
    updated = feed.next()
    assert (updated["type"], updated["link"]["title"]) == ("link.updated", "Spring")
    api.delete(f"{LINKS}/mill")
    deleted = feed.next()
    name = {"code": "mill", "domain": None, "short_url": made["short_url"]}
    assert (deleted["type"], deleted["link"]) == ("link.deleted", name)
    ids = [event["id"] for event in (created, updated, deleted)]
    assert eventually(lambda: [event["id"] for event in receiver.events] == ids, 30)


def test_link_events_need_the_links_scope_and_the_links_account(api, feed, site):
    api.post(LINKS, {"url": site.url()})
    event = feed.next()
    assert FeedReader(client_of("tests", ["links"])).read() == [event]
    assert FeedReader(client_of("other")).read() == []
    without_scope = FeedReader(client_of("tests", ["preview"]))
    assert (without_scope.read(wait=0.1), without_scope.cursor) == ([], event["id"])


def test_a_refused_batch_makes_no_event(api, feed, site):
    api.post(LINKS, {"url": site.url(), "code": "taken"})
    feed.next()
    batch = [{"url": site.url()}, {"url": site.url(), "code": "taken"}]
    assert api.post(f"{LINKS}/bulk", batch).status_code == 409
    assert feed.rest() == []


def test_an_erased_target_is_in_no_link_event(api, feed, site):
    api.post(LINKS, {"url": site.url("/diary")})
    erasing.erase(targets.parse("url", site.url("/diary")), audit.shell_user())
    events = feed.rest()
    assert [event["type"] for event in events] == ["link.created", "link.deleted"]
    assert "diary" not in str(events)


def test_a_message_with_a_short_link_follows_what_that_leads_to(api, feed, site):
    site.routes |= {"/a": page("First"), "/b": page("Second")}
    short_url = api.post(LINKS, {"url": site.url("/a"), "code": "mill"}).json()["short_url"]
    chat = FeedReader(client_of("chat"))
    chat.send("m1", short_url)
    ready = chat.next()
    assert (ready["url"], ready["card"]["title"]) == (short_url, "First")
    api.patch(f"{LINKS}/mill", {"url": site.url("/b")})
    assert outline(chat.next()) == [("card.changed", ["m1"], "Second")]
    takedown = api.post("/api/v1/takedowns", {"url": site.url("/b"), "note": "Reported"}).json()
    assert outline(chat.next()) == [("card.removed", ["m1"], None)]
    api.delete(f"/api/v1/takedowns/{takedown['id']}")
    assert outline(chat.next()) == [("card.restored", ["m1"], "Second")]
