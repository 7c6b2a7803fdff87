from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from events import sweeping
from events.models import Delivery, Event, FollowedLink, MatchKey, Ref
from tests.events.feed_reader import client_of
from tests.support.sites import eventually, page


@pytest.fixture
def three_events(feed, site):
    site.routes["*"] = page()
    feed.send("m1", *(site.url(f"/{number}") for number in range(3)))
    return [feed.next()["id"] for _ in range(3)]


def test_pages_follow_each_other_oldest_first(api, three_events):
    first = api.get("/api/v1/events?limit=2").json()
    second = api.get(first["next"]).json()
    assert [event["id"] for event in first["results"] + second["results"]] == sorted(three_events)
    assert (second["cursor"], second["next"]) == (three_events[-1], None)


def test_a_wait_that_runs_out_gives_the_same_cursor(api, three_events):
    answer = api.get("/api/v1/events", {"since": three_events[-1], "wait": 0.1}).json()
    assert answer == {"results": [], "cursor": three_events[-1], "next": None}


def test_a_cursor_from_before_a_sweep_is_refused(api, three_events):
    Event.objects.filter(id__in=three_events[:2]).update(at=F("at") - timedelta(days=8))
    sweeping.sweep()
    problem = api.get("/api/v1/events", {"since": three_events[0]}).json()
    assert (problem["status"], problem["code"]) == (410, "cursor_expired")
    for query in ({"since": three_events[1]}, {"since": ""}, {}):
        kept = api.get("/api/v1/events", query).json()["results"]
        assert [event["id"] for event in kept] == three_events[2:]
    assert client_of("quiet").get("/api/v1/events?since=0").status_code == 200


def test_a_cursor_that_was_never_given_out_is_refused(api, three_events):
    problem = api.get("/api/v1/events", {"since": three_events[-1] + 1}).json()
    assert (problem["status"], problem["code"]) == (410, "cursor_expired")


def test_the_sweep_leaves_nothing_of_an_old_message(receiver, three_events):
    assert eventually(lambda: not Delivery.objects.exclude(state="delivered").exists(), 30)
    assert sweeping.sweep() == 0
    long_ago = timezone.now() - timedelta(days=8)
    Event.objects.update(at=long_ago)
    for model in (Ref, FollowedLink):
        model.objects.update(expires_at=long_ago)
    while sweeping.sweep(batch=2):
        pass
    assert not any(each.objects.exists() for each in (Delivery, Event, FollowedLink, MatchKey, Ref))


@pytest.mark.parametrize("query", ["since=x", "since=-1", "wait=31", "wait=nan", "limit=0"])
def test_a_bad_parameter_is_named(api, query):
    problem = api.get(f"/api/v1/events?{query}").json()
    assert (problem["status"], problem["detail"].partition(":")[0]) == (400, query.split("=")[0])


def test_the_feed_needs_a_scope_that_has_events(api):
    assert client_of("staff", ["moderate"]).get("/api/v1/events").status_code == 403
