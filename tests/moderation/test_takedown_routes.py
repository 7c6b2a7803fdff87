import pytest
from rest_framework.test import APIClient

from moderation import reports
from moderation.accounts import keys
from moderation.models import AuditEntry, Report, Takedown
from tests.support.asking import card_of
from tests.support.sites import image, page

PATH = "/api/v1/takedowns"


def take_down(api, **body):
    response = api.post(PATH, {"note": "Ticket 7"} | body)
    assert response.status_code == 201, response.content
    return response.json()


def test_a_takedown_and_its_restoring_are_idempotent_and_on_the_record(api, site):
    site.routes["*"] = page()
    first = take_down(api, url=site.url("/a?utm_source=x"), category="malware")
    again = take_down(api, url=site.url("/%61").replace("http:", "HTTPS:"))
    assert first == again
    assert card_of(api, site.url("/a"))["reason"] == "malware"

    assert [api.delete(f"{PATH}/{first['id']}").status_code for _ in range(2)] == [204, 204]
    assert card_of(api, site.url("/a"))["status"] == "ready"
    assert api.delete(f"{PATH}/{10**30}").status_code == 404
    assert list(AuditEntry.objects.order_by("id").values_list("via", "action", "note")) == [
        ("api", "take_down", "Malware: Ticket 7"),
        ("api", "restore", ""),
    ]


def test_our_own_image_address_means_its_source(api, site):
    site.routes |= {"/": page("Kept", "/a"), "/a": image()}
    address = card_of(api, site.url())["image"]["url"]
    assert take_down(api, url=address.replace(".webp", ".jpg?w=320"))["target"] == site.url("/a")
    assert api.get(address).status_code == 410
    assert card_of(api, site.url())["title"] == "Kept"

    imitation = site.url(address[address.index("/images/") :])
    assert take_down(api, url=imitation)["target"] == imitation


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ({"url": "a.example"}, "invalid_request", "note"),
        ({"url": "a.example", "note": " \u200b"}, "invalid_request", "note"),
        ({"note": "x"}, "invalid_request", "exactly one"),
        ({"url": "a.example", "domain": "a.example", "note": "x"}, "invalid_request", "one of"),
        ({"url": "a.example", "note": "x", "category": "rude"}, "invalid_request", "category"),
        ({"domain": "co.uk", "note": "x"}, "invalid_url", "unrelated"),
        ({"prefix": ["a"], "note": "x"}, "invalid_url", "string"),
    ],
)
def test_a_bad_takedown_names_its_cause(api, body, code, cause):
    problem = api.post(PATH, body).json()
    assert (problem["status"], problem["code"]) == (400, code)
    assert cause in problem["detail"]
    assert not Takedown.objects.exists()


def test_any_client_follows_the_feed_by_cursor_and_sees_no_notes(api):
    reader = APIClient(headers={"X-API-Key": keys.create(api.account, ["preview"])})
    first, second = (take_down(api, domain=f"{name}.example") for name in "ab")
    api.delete(f"{PATH}/{first['id']}")
    assert reader.post(PATH, {}, format="json").status_code == 403
    assert reader.delete(f"{PATH}/{second['id']}").status_code == 403

    start = reader.get(PATH, {"limit": 2}).json()
    rest = reader.get(start["next"]).json()
    assert [(e["target"], e["action"]) for e in start["results"] + rest["results"]] == [
        ("a.example", "taken_down"),
        ("b.example", "taken_down"),
        ("a.example", "restored"),
    ]
    assert "Ticket" not in str(start)
    assert reader.get(PATH, {"since": rest["cursor"]}).json() == rest | {"results": []}

    moment = rest["results"][0]["at"].replace("Z", "+00:00")
    assert reader.get(f"{PATH}?since={moment}").json() == rest
    assert reader.get(PATH, {"since": "yesterday"}).status_code == 400


def test_reports_wait_until_a_takedown_answers_them(api):
    for url in ("a.example/bad/1?utm_medium=x", "a.example/good"):
        response = api.post("/api/v1/reports", {"url": url, "reason": "A \x1b scam"})
        assert (response.status_code, response.json()["reason"]) == (201, "A scam")
    take_down(api, prefix="http://a.example/bad/")
    assert [report.url for report in reports.waiting()] == ["https://a.example/good"]


def test_one_user_cannot_bury_the_queue(api):
    def send(user):
        body = {"url": "a.example", "reason": "Spam"}
        return api.post("/api/v1/reports", body, headers={"X-End-User": user}).status_code

    assert [send("a") for _ in range(11)] + [send("b")] == [201] * 10 + [429, 201]
    assert Report.objects.count() == 11
