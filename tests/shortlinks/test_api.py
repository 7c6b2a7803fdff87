from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from moderation.accounts import keys
from moderation.models import Account
from shortlinks import codes, idempotency, links
from shortlinks.models import Receipt, ShortLink
from tests.shortlinks.support import LINKS, TARGET, make, visit


@pytest.fixture
def stranger(api):
    client = APIClient(headers={"X-API-Key": keys.create(Account.objects.create(name="other"))})
    client.default_format = "json"
    return client


def test_a_new_link_is_described_and_its_target_is_left_alone(api, site, settings):
    link = make(api, site.url("/a"), title=" A\nnote\u202e ", tags=["b", " a ", "b", ""])

    assert link["short_url"] == f"{settings.LINKCARD_PUBLIC_URL}/s/{link['code']}"
    assert (link["url"], link["title"], link["tags"]) == (site.url("/a"), "A note", ["b", "a"])
    assert (link["clicks"], link["domain"], link["card"], link["pinned"]) == (0, None, None, False)
    assert api.get(f"{LINKS}/{link['code']}").json() == link
    assert site.hits("/a") == 0


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ({}, "invalid_url", "missing"),
        ([], "invalid_request", "dictionary"),
        ({"url": 7}, "invalid_url", "string"),
        ({"url": "javascript:alert(1)"}, "invalid_url", "must be http, https, "),
        ({"url": "https://example.org/" + "a" * 8192}, "invalid_url", "8,192"),
        ({"url": "https://example.org/" + "ü" * 2000}, "invalid_url", "Once encoded"),
        ({"url": "https://example.org/a\r\nSet-Cookie: a=b"}, "invalid_url", "line break"),
        ({"url": "HTTP://GO.test./abc"}, "invalid_url", "leads back"),
        ({"url": "http://127.0.0.1:8000/x/../%73/abc"}, "invalid_url", "leads back"),
        ({"url": TARGET, "code": "a?b"}, "invalid_request", "reserved"),
        ({"url": TARGET, "code": "a+"}, "invalid_request", "reserved"),
        ({"url": TARGET, "code": ".."}, "invalid_request", "reserved"),
        ({"url": TARGET, "code": "a/b"}, "invalid_request", "short host"),
        ({"url": TARGET, "code": "Admin"}, "invalid_request", "route"),
        ({"url": TARGET, "code": "bulk"}, "invalid_request", "route"),
        ({"url": TARGET, "code": "a/stats", "domain": "go.test"}, "invalid_request", "route"),
        ({"url": TARGET, "code": "a" * 101}, "invalid_request", "100"),
        ({"url": TARGET, "domain": "other.test"}, "invalid_request", "short hosts"),
        ({"url": TARGET, "tags": ["a|b"]}, "invalid_request", "|"),
        ({"url": TARGET, "expires_at": "soon"}, "invalid_request", "expires_at"),
        ({"url": TARGET, "expires_at": "0001-01-02T00:00Z"}, "invalid_request", "year"),
        ({"url": TARGET, "expires": "2040-01-01"}, "invalid_request", "Unknown field"),
        ({"url": TARGET, "card": {"image_url": "file:///a"}}, "invalid_url", "image"),
    ],
)
def test_bad_input_is_refused_with_its_cause(api, short_host, body, code, cause):
    response = api.post(LINKS, body)

    assert (response.status_code, response.json()["code"]) == (400, code)
    assert cause in response.json()["detail"]
    assert not ShortLink.objects.exists()


def test_a_code_is_unique_within_its_domain_and_keeps_its_case(api, short_host):
    make(api, code="Fair")
    make(api, code="fair")
    other = make(api, "https://example.org/other", code="Fair", domain="GO.test")
    again = api.post(LINKS, {"url": TARGET, "code": "Fair"})

    assert (again.status_code, again.json()["code"]) == (409, "code_taken")
    assert other["short_url"] == "https://go.test/Fair"
    assert api.get(f"{LINKS}/Fair?domain=go.test").json() == other


def test_a_deleted_link_keeps_its_code_and_nothing_else(api):
    make(api, code="fair", title="Secret", tags=["secret"], card={"title": "Secret"})

    assert api.delete(f"{LINKS}/fair").status_code == 204

    assert api.get(f"{LINKS}/fair").status_code == 404
    assert visit(api, "/s/fair").status_code == 410
    assert api.post(LINKS, {"url": TARGET, "code": "fair"}).status_code == 409
    row = str(ShortLink.objects.values().get()).lower()
    assert "secret" not in row
    assert "example" not in row


def test_numbers_whose_codes_are_taken_are_skipped(api):
    key, numbers = codes.take_numbers(1)
    upcoming = [codes.code_of(numbers.stop + step, key) for step in range(3)]
    make(api, code=upcoming[0])
    make(api, code=upcoming[1])
    api.delete(f"{LINKS}/{upcoming[1]}")

    assert links.create(api.account, url=TARGET).code == upcoming[2]


def test_another_accounts_link_is_not_found(api, stranger):
    make(api, code="mine")

    assert stranger.get(LINKS).json()["results"] == []
    assert stranger.patch(f"{LINKS}/mine", {"pinned": True}).status_code == 404
    assert stranger.delete(f"{LINKS}/mine").status_code == 404
    for ending in ("", "/stats", "/qr.svg"):
        assert stranger.get(f"{LINKS}/mine{ending}").status_code == 404
        assert api.get(f"{LINKS}/mine{ending}").status_code == 200


def test_an_edit_changes_only_what_it_names(api):
    link = make(api, code="fair", title="Note", card={"title": "A", "description": "B"})
    visit(api, "/s/fair")

    edited = api.patch(f"{LINKS}/fair", {"url": "example.net/new", "card": {"title": "C"}}).json()

    card = link["card"] | {"title": "C"}
    assert edited == link | {"url": "https://example.net/new", "card": card}
    assert visit(api, "/s/fair")["Location"] == "https://example.net/new"
    assert api.patch(f"{LINKS}/fair", edited).json() == edited
    assert api.patch(f"{LINKS}/fair", {"card": None}).json()["card"] is None
    assert api.patch(f"{LINKS}/fair", {"code": "other"}).status_code == 400


def test_a_thousand_links_come_back_in_order(api):
    wanted = [
        {"url": f"{TARGET}/{n}", "code": f"c{n}" if n % 9 == 0 else None} for n in range(1000)
    ]

    made = api.post(f"{LINKS}/bulk", wanted).json()["results"]

    assert [link["url"] for link in made] == [link["url"] for link in wanted]
    assert len({link["code"] for link in made}) == 1000
    assert api.post(f"{LINKS}/bulk", [*wanted, wanted[1]]).status_code == 400


@pytest.mark.parametrize(
    ("third", "status", "cause"),
    [
        ({"url": "ftp://example.org"}, 400, "2.url"),
        ({"url": TARGET, "pinned": "perhaps"}, 400, "2.pinned"),
        ({"url": TARGET, "code": "taken"}, 409, "taken"),
        ({"url": TARGET, "code": "new"}, 409, "twice"),
    ],
)
def test_one_bad_link_fails_its_whole_list_and_is_named(api, third, status, cause):
    make(api, code="taken")

    response = api.post(f"{LINKS}/bulk", [{"url": TARGET}, {"url": TARGET, "code": "new"}, third])

    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert ShortLink.objects.count() == 1


def test_a_retry_with_the_same_idempotency_key_makes_nothing_new(api, stranger):
    def post(client, url=TARGET):
        return client.post(LINKS, {"url": url}, headers={"Idempotency-Key": "k1"})

    first, again = post(api), post(api)

    assert (again.status_code, again.json()) == (201, first.json())
    assert post(api, f"{TARGET}/other").json()["code"] == "idempotency_key_reused"
    assert post(stranger).json()["code"] != first.json()["code"]
    assert ShortLink.objects.count() == 2


def test_an_idempotency_key_is_not_used_up_by_a_refusal_and_lasts_a_day(api):
    make(api, code="taken")
    headers = {"Idempotency-Key": "k1"}

    assert api.post(LINKS, {"url": TARGET, "code": "taken"}, headers=headers).status_code == 409
    assert api.post(LINKS, {"url": TARGET}, headers=headers).status_code == 201
    idempotency.sweep()
    assert Receipt.objects.update(made_at=timezone.now() - timedelta(hours=25)) == 1
    idempotency.sweep()
    assert not Receipt.objects.exists()


def test_lists_are_searched_and_paged(api, short_host, settings):
    make(api, code="a", tags=["food", "weekly"], title="Café menu")
    make(api, "https://example.org/100%25", code="b", tags=["seafood"])
    make(api, code="c/d", domain="go.test")

    def codes_for(query):
        return [link["code"] for link in api.get(f"{LINKS}?{query}").json()["results"]]

    assert codes_for("") == ["c/d", "b", "a"]
    assert codes_for("tag=food") == codes_for("q=MENU") == ["a"]
    assert codes_for("q=%25") == ["b"]
    assert codes_for("domain=go.test") == ["c/d"]
    following = api.get(f"{LINKS}?limit=2", headers={"Host": "evil.test"}).json()["next"]
    assert following.startswith(settings.LINKCARD_PUBLIC_URL)
    assert codes_for(following.partition("?")[2]) == ["a"]
    assert api.get(f"{LINKS}?cursor=cD1hYmM=").status_code == 400
    assert api.get(f"{LINKS}/c/d/stats?domain=go.test").status_code == 200


def test_a_takedown_stops_links_and_refuses_new_ones_until_it_is_lifted(api):
    make(api, "https://shop.example.org/a", code="fair")
    takedown = api.post("/api/v1/takedowns", {"domain": "example.org", "note": "Phishing"}).json()

    assert visit(api, "/s/fair").json()["code"] == "removed"
    assert visit(api, "/s/fair+").status_code == 410
    assert "taken down" in api.post(LINKS, {"url": TARGET}).json()["detail"]

    api.delete(f"/api/v1/takedowns/{takedown['id']}")
    assert visit(api, "/s/fair").status_code == 302


def test_a_search_ignores_case_in_any_alphabet(stack):
    key = stack.create_key("searching", "--scopes", "links")
    for title in ("Äpfel (1+1) ΟΔΟΣ Straße", "Apfel 11"):
        wanted = {"url": TARGET, "title": title, "tags": [title[:5]]}
        assert stack.post(LINKS, wanted, key=key).status_code == 201

    def count(**query):
        return len(stack.get(LINKS, params=query, key=key).json()["results"])

    assert [count(tag="äPFEL"), count(tag="äpf"), count(q="ä.fel"), count(q="ä\\[")] == [1, 0, 0, 0]
    assert count(q="äpfel (1+1)") == count(q="οδος") == count(q="STRAßE") == 1
    assert count(q="".join(map(chr, range(0x400, 0x4C0)))) == 0
