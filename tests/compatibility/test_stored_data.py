"""What a release stored opens whole in today's service. `record.py` makes the recordings."""

import json
from pathlib import Path

import pytest

from tests.compatibility import stores, web
from tests.compatibility.answers import BROWSER, Admin, ask, exported_links, without_additions
from tests.compatibility.clock import Shift
from tests.compatibility.web import BANNED, MILL, QUEUED
from tests.support.sites import eventually, page
from tests.support.stack import Stack

FORMATS = sorted(Path(__file__).parent.glob("formats/*"))
TOPICS = ("cards", "images", "links", "clicks", "keys", "takedowns", "overrides")
LINKS = "/api/v1/links"

pytestmark = pytest.mark.xdist_group("compatibility")


class Upgraded(Stack):
    """Today's service, started on a recording. Its cache is empty, so the tables answer."""

    def __init__(self, recording, proxy):
        env = web.SETTINGS | {"LINKCARD_EGRESS_PROXY": proxy.origin}
        super().__init__(recording.name, env=env)
        self.recording, self.proxy = recording, proxy
        text = (recording / "answers.json").read_text("utf-8")
        self.shift = Shift(json.loads(text)["recorded_at"])
        self.recorded = json.loads(self.shift.text(text))
        self.keys = self.recorded["keys"]

    def start(self):
        if self.size == "embedded":
            stores.load_data(self, self.recording, self.shift)
        return super().start()

    def _start_stores(self):
        super()._start_stores()
        self.env["SECRET_KEY"] = self.recorded["secret_key"]
        stores.load_data(self, self.recording, self.shift)
        stores.load_broker(self.parts["broker"].client(), self.recording, self.shift)

    def assert_answers_as_released(self, topic):
        for exchange in self.recorded["topics"][topic]:
            request, released = exchange["request"], exchange["answer"]
            assert without_additions(ask(self, request), released) == released, request


def started_on(recording):
    with web.proxy() as proxy, Upgraded(recording, proxy) as stack:
        yield stack


@pytest.fixture(scope="module", params=FORMATS, ids=lambda folder: folder.name)
def recordings(request):
    return request.param


@pytest.fixture(scope="module")
def embedded(recordings):
    yield from started_on(recordings / "embedded")


@pytest.fixture(scope="module")
def full(recordings):
    yield from started_on(recordings / "full")


@pytest.fixture(params=["embedded", "full"])
def upgraded(request, recordings):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("topic", TOPICS)
def test_it_answers_as_the_release_did_without_fetching(upgraded, topic):
    upgraded.assert_answers_as_released(topic)
    fetched = {request.path for request in upgraded.proxy.requests}
    assert not {url for url in fetched if not url.startswith((QUEUED, f"{MILL}/new"))}


def test_links_are_exported_as_the_release_did(upgraded):
    released = upgraded.recorded["export"]
    assert without_additions(exported_links(upgraded), released) == released


def test_new_clicks_add_to_the_old_ones(upgraded):
    def stats():
        return upgraded.get(f"{LINKS}/counted/stats", key=upgraded.keys["blog"]).json()

    assert stats()["clicks"] == 3
    visitor = BROWSER | {"Referer": "http://news.test/", "CF-IPCountry": "NZ"}
    for _ in range(2):
        assert upgraded.get("/s/counted", key="", headers=visitor).status_code == 302
    assert eventually(lambda: stats()["clicks"] >= 5, 60)
    after = stats()
    assert (after["clicks"], after["bot_clicks"]) == (5, 1)
    assert sum(day["clicks"] for day in after["days"]) == 5
    assert {row["host"]: row["clicks"] for row in after["referrers"]} == {"news.test": 4, None: 1}
    assert {row["country"]: row["clicks"] for row in after["countries"]} == {"NZ": 4, None: 1}
    assert {row["device"]: row["clicks"] for row in after["by_device"]} == {"desktop": 2, None: 3}


def test_old_clicks_are_in_the_accounts_statistics(upgraded):
    def stats(query=""):
        return upgraded.get(f"/api/v1/stats?days=3000{query}", key=upgraded.keys["shop"]).json()

    # With a domain, the figures come from the links' own tallies and not from the summaries.
    main_host = f"&domain={upgraded.env['LINKCARD_PUBLIC_URL']}"
    assert stats()["clicks"] >= 3
    assert eventually(lambda: stats() == stats(main_host)), (stats(), stats(main_host))


def test_no_old_code_is_issued_again(upgraded):
    link, key = {"url": f"{MILL}/new"}, upgraded.keys["blog"]
    made = upgraded.post(f"{LINKS}/bulk", [link] * 30, key=key).json()["results"]
    assert len({each["code"] for each in made} - set(upgraded.recorded["codes"])) == 30
    for code in [*upgraded.recorded["deleted"], "expired", "Xk3fP"]:
        assert upgraded.post(LINKS, link | {"code": code}, key=key).json()["code"] == "code_taken"


def test_old_takedowns_and_rules_apply_to_new_links(upgraded):
    for url in (f"{BANNED}/new", f"{MILL}/private/new"):
        assert upgraded.card(url)["status"] == "removed"
        assert not upgraded.proxy.hits(url)
    url = f"{MILL}/new-page"
    upgraded.proxy.routes[url] = page("New")
    assert eventually(lambda: upgraded.preview(url).json()["title"] == "New", 60)
    agents = [each.headers["User-Agent"] for each in upgraded.proxy.requests if each.path == url]
    assert agents == ["MillReader/1"]


def test_staff_stay_signed_in_and_find_their_records(upgraded):
    records = {
        "moderation/takedown/": "Asked for by its author",
        "moderation/report/": "Out of date",
        "moderation/auditentry/": "A mistake",
        "previews/override/": "By staff",
    }
    with Admin(upgraded) as admin:
        admin.cookies["sessionid"] = upgraded.recorded["session"]
        for path, text in records.items():
            assert text in admin.open(path).text, path
    with Admin(upgraded) as admin:
        admin.sign_in()
        assert admin.open("previews/override/").status_code == 200


@pytest.mark.parametrize("name", web.IN_FLIGHT)
def test_queued_work_goes_on_from_where_it_was(full, name):
    url = f"{QUEUED}/{name}"
    assert eventually(lambda: full.preview(url).json()["image"], 60), full.logs()
    card = full.card(url)
    assert (card["status"], card["title"]) == ("ready", web.title_of(url))
    assert full.get(card["image"]["url"].removeprefix(full.env["LINKCARD_PUBLIC_URL"])).ok
    fetched = [each.path for each in full.proxy.requests if each.path.startswith(url)]
    assert fetched == [url + ending for ending in web.IN_FLIGHT[name]]


def test_old_cache_entries_are_read(full):
    def shown():
        link = full.request("HEAD", "/s/edited").headers["Location"]
        return full.card(f"{MILL}/old")["title"], link

    cache, entries = full.parts["cache"].client(), stores.cache_entries(full.recording, full.shift)
    # Values that no table holds show that the answer came from the entry.
    marked = {
        key: value.replace(b"/old", b"/OLD")
        if key.startswith("link:")
        else value.replace(b"About old", b"About OLD")
        for key, value in entries.items()
    }
    try:
        cache.mset(marked)
        assert eventually(lambda: shown() == ("About OLD", f"{MILL}/OLD"), 60)
        cache.mset(entries)
        assert eventually(lambda: shown() == ("About old", f"{MILL}/old"), 60)
        for topic in TOPICS:
            full.assert_answers_as_released(topic)
        # An entry that could not be read would have been written again, with an expiry.
        assert [key for key in entries if cache.ttl(key) != -1] == []
    finally:
        cache.delete(*entries)
