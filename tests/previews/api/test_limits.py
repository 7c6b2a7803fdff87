import threading

import pytest
from rest_framework.test import APIClient

from moderation.accounts import keys
from moderation.models import Account
from previews.inputs import message_links
from tests.support.asking import card_of, preview, refresh, settle
from tests.support.sites import image, page


@pytest.fixture
def limited(api, site):
    site.routes["*"] = page()
    account = Account.objects.create(
        name="app", fetches_per_minute=3, end_user_fetches_per_minute=1
    )
    client = APIClient(headers={"X-API-Key": keys.create(account)})
    client.default_format = "json"
    return client


def test_fetches_are_limited_and_cached_cards_are_not(limited, site):
    answers = [preview(limited, site.url(f"/{n}")) for n in (0, 1, 2, 3, 0)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429, 200]
    assert answers[3].json()["code"] == "rate_limited"
    assert 1 <= int(answers[3]["Retry-After"]) <= 60
    assert len(site.requests) == 3


def test_each_end_user_has_a_limit_of_their_own(limited, site):
    answers = [
        preview(limited, site.url(f"/{n}"), headers={"X-End-User": user})
        for n, user in enumerate(["ann", "ann", "bö"])
    ]
    assert [answer.status_code for answer in answers] == [200, 429, 200]


def test_a_link_is_refreshed_once_a_minute_except_by_moderators(api, limited, site):
    site.routes |= {"/": page("Before", "/a"), "/a": image(800, 400)}
    card_of(api, site.url())
    site.routes |= {"/": page("After", "/a"), "/a": image(600, 300)}
    card = refresh(limited, site.url()).json()
    assert (card["title"], card["image"]["width"]) == ("After", 600)
    assert refresh(limited, site.url("/?utm_source=again")).status_code == 429
    assert refresh(api, site.url()).status_code == 200


def test_a_batch_answers_each_input_in_order(limited, site):
    inputs = [site.url("/0"), "ftp://x.test", 7, site.url("/0#again")]
    inputs += [site.url(f"/{n}") for n in range(1, 20)]
    body = limited.post("/api/v1/previews", {"urls": inputs, "wait": 15}).json()
    outcomes = [r["card"]["status"] if "card" in r else r["error"]["code"] for r in body["results"]]
    assert [result["input"] for result in body["results"]] == inputs[:20]
    assert outcomes[:7] == ["ready", *["invalid_url"] * 2, *["ready"] * 3, "rate_limited"]
    assert body["skipped"] == 3


def test_a_message_with_a_thousand_links_starts_twenty_fetches(api, site):
    site.routes["*"] = page()
    text = " ".join(site.url(f"/{n}") for n in range(1000))
    body = api.post("/api/v1/previews", {"text": text, "wait": 15}).json()
    settle()
    assert (len(body["results"]), body["skipped"], len(site.requests)) == (20, 980, 20)


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"{}",
        b'{"urls": "x"}',
        b'{"urls": [], "text": ""}',
        b'{"text": "\\ud800"}',
        b"[" * 99_999,
    ],
)
def test_a_malformed_batch_is_refused(api, body):
    response = api.post("/api/v1/previews", body, content_type="application/json")
    assert (response.status_code, response.json()["code"]) == (400, "invalid_request")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (
            "See https://a.test/x, then (https://b.test/y).",
            ["https://a.test/x", "https://b.test/y"],
        ),
        ("https://a.test/wiki/Mill_(grinding)!", ["https://a.test/wiki/Mill_(grinding)"]),
        ("[mill](https://a.test/x) <https://b.test/|b>", ["https://a.test/x", "https://b.test/"]),
        ("**https://a.test/x** _https://b.test/y_", ["https://a.test/x", "https://b.test/y"]),
        ("https://a.test/x_ too", ["https://a.test/x_"]),
        ("見てhttps://a.test/x。次", ["https://a.test/x"]),
        ("www.example.de or example.org/a", ["www.example.de", "example.org/a"]),
        ("HTTPS://A.test/?utm_id=1 https://a.test/#x", ["HTTPS://A.test/?utm_id=1"]),
        ("README.md, setup.py, ann@example.org, ftp://example.org/a, 3.14", []),
    ],
)
def test_links_in_text(text, found):
    assert message_links.find(text, 20).inputs == found


def test_a_refresh_that_joins_a_fetch_counts_too(limited, site):
    gate = threading.Event()
    site.routes["/"] = page() | {"gate": gate}
    statuses = [refresh(limited, site.url(), wait=0).status_code for _ in range(2)]
    gate.set()
    assert statuses == [202, 429]


def test_words_past_the_budget_are_counted_without_being_examined():
    words = [f"https://a.test/{n}/{'x' * 7000}" for n in range(30)]
    assert message_links.find(" ".join(words), 20) == (words[:9], 21)


def test_a_refresh_that_outlasts_the_wait_answers_202_with_the_old_card(api, site):
    site.routes["/"] = page("Old")
    card_of(api, site.url())
    gate = threading.Event()
    site.routes["/"] = page("New") | {"gate": gate}
    response = refresh(api, site.url(), wait=0)
    gate.set()
    assert (response.status_code, response.json()["title"]) == (202, "Old")
