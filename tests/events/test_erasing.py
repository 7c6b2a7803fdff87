import pytest
from django.apps import apps

from moderation import audit, targets
from previews import erasing
from tests.events.feed_reader import outline
from tests.support.sites import eventually, page, redirect


def stored_text():
    models = apps.get_app_config("events").get_models()
    return str([list(model.objects.values()) for model in models])


@pytest.mark.parametrize("reach", ["url", "prefix", "domain"])
def test_after_an_erasure_no_event_holds_the_link(api, feed, receiver, site, make_site, reach):
    receiver.answer = lambda event: 204 if event["type"] == "card.erased" else 503
    site.routes["/private/diary"] = page("A private diary")
    link = site.url("/private/diary")
    other = make_site({"/x": redirect(link), "/mill": page("The mill")})
    for ref, url in (("m1", link), ("m2", other.url("/x")), ("m3", other.url("/mill"))):
        feed.send(ref, url)
        feed.next()

    target = {"url": link, "prefix": site.url("/private/"), "domain": site.host}[reach]
    erasing.erase(targets.parse(reach, target), audit.shell_user())

    [erased] = feed.rest()
    assert (erased["type"], erased["refs"], erased["url"]) == ("card.erased", ["m1", "m2"], None)
    whole_feed = api.get("/api/v1/events").json()["results"]
    assert outline(*whole_feed) == [("card.ready", ["m3"], "The mill"), *outline(erased)]
    assert "diary" not in stored_text()
    assert eventually(lambda: receiver.events == [erased], 60)
    queued = api.get(f"{receiver.path}/deliveries").json()["results"]
    assert {each["event_id"] for each in queued} == {event["id"] for event in whole_feed}
    assert site.hits("/private/diary") == 2


def test_a_link_that_is_still_being_fetched_is_erased_too(feed, site):
    site.routes["/diary"] = page("A private diary") | {"delay": 1}
    feed.send("m1", site.url("/diary"))
    erasing.erase(targets.parse("url", site.url("/diary")), audit.shell_user())
    assert outline(*feed.rest()) == [("card.erased", ["m1"], None)]
    assert "diary" not in stored_text()
