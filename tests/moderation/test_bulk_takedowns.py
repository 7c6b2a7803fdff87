"""Takedowns in bulk, and with an end date."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from moderation import blocklist, tasks
from moderation.models import AuditEntry, Report, Takedown
from tests.support.sites import eventually, page

PATH = "/api/v1/takedowns"
BULK = f"{PATH}/bulk"


def soon(**span):
    return (timezone.now() + timedelta(**span)).isoformat()


def test_a_batch_is_made_in_order_and_repeats_are_one_takedown(api):
    known = api.post(PATH, {"url": "youtu.be/abcdefghijk", "note": "First"}).json()
    api.post("/api/v1/reports", {"url": "www.a.example/x", "reason": "Phishing"})
    wanted = [
        {"domain": "a.example", "note": "Feed", "category": "phishing"},
        {"url": "youtube.com/watch?v=abcdefghijk", "note": "Again", "category": "legal"},
        {"prefix": "b.example/u/", "note": "Feed"},
        {"domain": "A.example", "note": "Feed"},
    ]
    response = api.post(BULK, wanted)
    site, video, prefix, repeat = response.json()["results"]
    assert (response.status_code, site, video) == (201, repeat, known | {"category": "legal"})
    assert blocklist.find(["b.example/u/1"]).takedown_id == prefix["id"]
    assert Report.objects.get().state == "taken_down"
    assert (Takedown.objects.count(), AuditEntry.objects.count()) == (3, 4)
    assert len(api.get(PATH).json()["results"]) == 4


def test_the_queries_of_a_batch_do_not_grow_with_each_takedown(api):
    with CaptureQueriesContext(connection) as queries:
        api.post(BULK, [{"url": f"a.example/{n}", "note": "Feed"} for n in range(1000)])
    assert blocklist.find(["a.example/999"])
    assert len(queries) < 60


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ([], "1 to 10,000"),
        ({"domain": "a.example", "note": "x"}, "a list"),
        ([{}] * 10_001, "1 to 10,000"),
        ([{"domain": "a.example", "note": "x"}, {"domain": "co.uk", "note": "x"}], "1.domain"),
        ([{"domain": "a.example", "note": "x", "expires_at": "2020-01-01T00:00Z"}], "future"),
    ],
)
def test_a_bad_batch_names_its_cause_and_makes_nothing(api, body, cause):
    problem = api.post(BULK, body).json()
    assert problem["status"] == 400
    assert cause in problem["detail"]
    assert not Takedown.objects.exists()


def test_a_takedown_ends_on_its_date_unless_a_repeat_drops_that(api):
    for host in ("ends", "later", "stays"):
        api.post(PATH, {"domain": f"{host}.example", "note": "x", "expires_at": soon(days=1)})
    assert api.post(PATH, {"domain": "stays.example", "note": "x"}).json()["expires_at"] is None
    Takedown.objects.filter(target="ends.example").update(expires_at=timezone.now())
    tasks.end_takedowns()
    assert set(blocklist.current().domains) == {"later.example", "stays.example"}
    last = api.get(PATH).json()["results"][-1]
    assert (last["action"], last["target"]) == ("restored", "ends.example")
    assert AuditEntry.objects.latest("id").what == "Restored the site ends.example"


def test_beat_ends_a_takedown(stack, site):
    site.routes["/"] = page()
    made = stack.post(BULK, [{"url": site.url(), "note": "x", "expires_at": soon(seconds=3)}])
    assert made.status_code == 201
    events = lambda: stack.get(PATH, params={"since": made.json()["results"][0]["created_at"]})  # noqa: E731
    assert eventually(lambda: "restored" in events().text, 30)
    assert eventually(lambda: stack.card(site.url())["status"] == "ready")
