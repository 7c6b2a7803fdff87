from datetime import date, timedelta

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from moderation import sweeping
from moderation.accounts import usage
from moderation.models import Account, DailyUsage
from tests.dashboard.workspace.support import Person
from tests.events.feed_reader import client_of
from tests.support.sites import eventually, page

PATH = "/api/v1/usage"
BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"}


@pytest.fixture(autouse=True)
def _nothing_pending():
    usage._pending.clear()


def used(account, day, **counts):
    DailyUsage.objects.create(account=account, day=day, **counts)


def test_the_running_service_counts_each_thing_once(stack, site):
    site.routes["*"] = page()
    key = stack.create_key("metered", "--fetches-per-minute", 2)

    def post(path, body):
        return stack.post(f"/api/v1/{path}", body, key=key)

    for base in [*stack.bases, *stack.bases][:2] * 2:  # A miss, and hits from each cache.
        stack.card(site.url("/1"), key=key, base=base)
    stack.card(site.url("/1"), key=key, include="html")
    post("previews", {"urls": [site.url("/1")]})
    post("previews", {"urls": [site.url("/2"), site.url("/3")], "wait": 15})
    assert stack.preview(site.url("/4"), key=key).status_code == 429
    link, _ = post("links/bulk", [{"url": site.url()}] * 2).json()["results"]
    for headers in (BROWSER, BROWSER, BROWSER, {"User-Agent": "Googlebot/2.1"}):
        stack.get(f"/s/{link['code']}", key="", headers=headers)

    def stored():
        sums = ", ".join(f"SUM({name})" for name in usage.MEASURES)
        metered = "SELECT id FROM moderation_account WHERE name = 'metered'"
        return stack.sql(f"SELECT {sums} FROM moderation_dailyusage WHERE account_id = ({metered})")

    assert eventually(lambda: stored() == [(9, 2, 2, 2, 3)], 30), stored()
    report = stack.get(PATH, key=key).json()
    assert [report[name] for name in usage.MEASURES[1:]] == [2, 2, 2, 3]


def test_any_key_reads_its_own_accounts_days(api):
    for day in (1, 2, 4):
        used(api.account, date(2025, 3, day), requests=10 * day, clicks=day)
    used(Account.objects.create(name="other"), date(2025, 3, 2), requests=1000)
    client = client_of("tests", scopes=["webhooks"])
    report = client.get(PATH, {"from": "2025-03-02", "to": "2025-03-31"}).json()
    assert (report["from"], report["requests"], report["clicks"]) == ("2025-03-02", 60, 6)
    assert [each["day"] for each in report["by_day"]] == ["2025-03-02", "2025-03-04"]
    assert client.get(PATH).json()["by_day"] == []
    backwards = client.get(PATH, {"from": "2025-03-02", "to": "2025-03-01"})
    assert "ends before it starts" in backwards.json()["detail"]


def test_counts_wait_out_an_outage_and_an_idle_flush_writes_nothing(api, monkeypatch):
    def fail(counts):
        raise OperationalError

    usage.count("requests", api.account.pk, 3)
    usage.count("requests", 10**9)  # An account that has been deleted.
    with monkeypatch.context() as down:
        down.setattr(usage, "add", fail)
        with pytest.raises(OperationalError):
            usage.flush()
    usage.count("requests", api.account.pk)
    usage.flush()
    assert DailyUsage.objects.get().requests == 4
    with CaptureQueriesContext(connection) as queries:
        usage.flush()
    assert not queries.captured_queries


def test_the_workspace_the_csv_and_the_admin_show_it(staff):
    viewer, today = Person("vera", role="viewer"), timezone.now().date()
    used(viewer.account, today, requests=12_345, fetches=67)
    assert "12,345" in viewer.get("usage").text
    assert viewer.get("usage", {"from": "0001-01-01"}).status_code == 200
    assert viewer.get("usage.csv").text.splitlines() == [
        "day,requests,fetches,refusals,links,clicks",
        f"{today},12345,67,0,0,0",
    ]
    listed = "/admin/moderation/dailyusage/"
    assert "12,345" in staff.get(listed, {"q": "mill"}).text
    assert "12,345" not in staff.get(listed, {"q": "other"}).text


def test_old_days_are_swept(api, settings):
    settings.LINKCARD_USAGE_DAYS = 10
    for age in (10, 11):
        used(api.account, timezone.now().date() - timedelta(days=age), requests=age)
    sweeping.sweep()
    assert DailyUsage.objects.get().requests == 10
