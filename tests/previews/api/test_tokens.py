import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moderation.accounts import keys, tokens
from moderation.models import Account, ApiKey
from previews.models import Card
from tests.support.asking import preview
from tests.support.sites import eventually, page

ROUTE = "/api/v1/tokens"
READING = ("/api/v1/preview", "/api/v1/previews", "/oembed")


def token_of(api, end_user="ada", **body):
    response = api.post(ROUTE, {"end_user": end_user} | body)
    assert (response.status_code, response["Cache-Control"]) == (201, "no-store")
    return response.json()["token"]


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_token_reads_one_card_or_several(api, site):
    site.routes["/"] = page("Mill")
    headers = bearing(token_of(api))
    assert preview(api, site.url(), headers).json()["title"] == "Mill"
    batch = api.post("/api/v1/previews", {"urls": [site.url()]}, headers=headers)
    assert batch.json()["results"][0]["card"]["title"] == "Mill"


def test_every_route_that_does_not_read_cards_refuses_a_token(api):
    headers, refused = bearing(token_of(api)), set()
    for path, methods in api.get("/api/schema").json()["paths"].items():
        if path in READING or path.startswith(("/compat/", "/k/")):
            continue
        for method in methods:
            response = api.generic(method.upper(), re.sub(r"\{\w+\}", "1", path), headers=headers)
            assert response.status_code == 403, (method, path)
            assert "A token only reads cards" in response.json()["detail"]
            refused.add(path)
    assert {ROUTE, "/api/v1/events", "/api/v1/preview/refresh", "/api/v1/takedowns"} <= refused


def test_a_token_can_neither_name_a_message_nor_force_a_fetch(api, site):
    headers = bearing(token_of(api))
    named = api.post("/api/v1/previews", {"urls": [site.url()], "ref": "m1"}, headers=headers)
    forced = api.get("/compat/microlink", {"url": site.url(), "force": True}, headers=headers)
    assert (named.status_code, forced.status_code) == (403, 403)
    assert not Card.objects.exists()


def test_a_token_ends_when_it_expires(api, monkeypatch):
    made = api.post(ROUTE, {"end_user": "ada", "expires_in": 60}).json()
    expires_at = tokens.read(made["token"]).expires_at
    assert made["expires_at"] == time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expires_at))
    assert 0 < expires_at - time.time() <= 61
    assert keys.known_caller(made["token"]).end_user == "ada"
    monkeypatch.setattr(keys.time, "time", lambda: expires_at)
    assert keys.find_caller(made["token"]) is None


@pytest.mark.parametrize("end", ["scope", "account"])
def test_a_token_ends_with_its_keys_scope_or_account(api, site, end):
    headers = bearing(token_of(api))
    if end == "account":
        api.account.delete()
    else:
        key = ApiKey.objects.get()
        key.scopes = ["links"]
        key.save()
    response = preview(api, site.url(), headers)
    assert (response.status_code, "token" in response.json()["detail"]) == (401, True)


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"end_user": " "},
        {"end_user": "a" * 201},
        {"end_user": "ada", "expires_in": 0},
        {"end_user": "ada", "expires_in": 86401},
    ],
)
def test_a_token_needs_a_user_and_a_short_life(api, body):
    response = api.post(ROUTE, body)
    assert response.status_code == 400
    assert response.json()["detail"].startswith([*body, "end_user"][len(body) // 2])


def test_a_key_without_the_preview_scope_makes_none(api):
    key = keys.create(Account.objects.create(name="links only"), ["links"])
    assert api.post(ROUTE, {"end_user": "ada"}, headers=bearing(key)).status_code == 403


@given(st.text(min_size=1, max_size=200), st.integers(0), st.characters())
def test_a_token_says_what_was_signed_and_no_edit_of_it_is_valid(end_user, place, character):
    claims = tokens.Claims("0" * 64, end_user, 1)
    token = tokens.sign(claims)
    assert re.fullmatch(r"lct_[\w.-]+", token, re.ASCII)
    assert tokens.read(token) == claims
    place %= len(token)
    edited = token[:place] + character + token[place + 1 :]
    assert edited == token or tokens.read(edited) is None


def test_the_longest_name_fits_in_a_token():
    assert tokens.read(tokens.sign(tokens.Claims("0" * 64, "🦦" * 200, 2**32)))


def test_in_the_service_a_token_keeps_to_its_users_limit_and_dies_with_its_key(stack, site):
    site.routes["*"] = page()
    account = f"tokens-{site.address}"
    key = stack.python(
        "from moderation.accounts import keys; from moderation.models import Account;"
        f"print(keys.create(Account.objects.create(name='{account}', "
        "end_user_fetches_per_minute=1)))"
    )
    ada, bob = (
        stack.post(ROUTE, {"end_user": name}, key=key).json()["token"] for name in ("ada", "bob")
    )

    def status(path, credential, user="somebody else"):
        options = {"key": credential, "headers": {"X-End-User": user}, "base": stack.bases[-1]}
        return stack.preview(site.url(path), **options).status_code

    def is_on_fast_path():
        return "X-Request-ID" not in stack.preview(site.url("/1"), key=ada).headers

    assert status("/1", ada, "one name") == 200
    assert eventually(is_on_fast_path)
    assert (status("/2", ada), status("/2", key, "ada"), status("/2", bob)) == (429, 429, 200)
    batch = stack.post("/api/v1/previews", {"urls": [site.url("/1"), site.url("/3")]}, key=ada)
    cached, new = batch.json()["results"]
    assert (cached["card"]["status"], new["error"]["code"]) == ("ready", "rate_limited")
    named = stack.post("/api/v1/previews", {"urls": [site.url("/1")], "ref": "m1"}, key=ada)
    assert named.status_code == 403

    stack.run("revoke_key", key)
    assert eventually(lambda: status("/1", ada) == 401)
