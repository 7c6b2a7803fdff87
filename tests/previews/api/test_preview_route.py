import threading

import pytest
from rest_framework.test import APIClient

from moderation.accounts import keys
from moderation.models import ApiKey
from previews.models import Card
from tests.support.asking import card_of, preview, settle
from tests.support.sites import eventually, image, page, redirect

FIELDS = """url final_url canonical_url status reason retryable kind title description site_name
author published_at language image icon embed file feeds sources fetched_at fresh_until
type details labels sensitive media refresh_failure http_status"""


def test_every_field_is_always_present(api, site):
    site.routes |= {"/": page("Mill", "/a", description="Turns", image_alt="x"), "/a": image()}
    ready, plain = card_of(api, site.url()), card_of(api, site.url("/missing"))
    assert list(ready) == list(plain) == FIELDS.split()
    assert list(ready["image"]) == ["url", "width", "height", "alt", "blurhash", "color"]
    assert ready["sources"]["image"] == "og:image"
    assert ready["fetched_at"].endswith("Z")
    assert (plain["status"], plain["reason"], plain["retryable"]) == ("plain", "http_error", False)


def test_typed_input_is_fetched_as_a_browser_would(api, site):
    site.routes["/caf%C3%A9?z=1&a=2"] = page("Café")
    card = card_of(api, f"  {site.address}:{site.port}/café?z=1&utm_medium=x&a=2#menu ")
    assert (card["title"], card["url"]) == ("Café", site.url("/caf%C3%A9?a=2&z=1"))
    assert "LinkcardBot" in site.requests[0].headers["User-Agent"]


def test_a_pending_card_holds_what_is_known_so_far(api, site):
    gate = threading.Event()
    site.routes |= {"/": page("Text first", "/a"), "/a": image() | {"gate": gate}}
    first = preview(api, site.url(), wait=0)
    assert (first.status_code, first["Retry-After"], first.json()["status"]) == (
        202,
        "1",
        "pending",
    )
    assert eventually(lambda: preview(api, site.url(), wait=0).json()["title"] == "Text first")
    assert preview(api, site.url(), wait=0).status_code == 202
    gate.set()
    assert card_of(api, site.url())["image"]["height"] == 630


def test_fetch_false_fetches_nothing(api, site):
    site.routes["/"] = page("Known")
    assert preview(api, site.url(), fetch="false").json()["code"] == "not_found"
    assert (site.requests, Card.objects.count()) == ([], 0)
    card_of(api, site.url())
    assert card_of(api, site.url(), fetch="false")["title"] == "Known"


def test_each_primary_language_has_one_card(api, site):
    site.routes["/"] = lambda request: page(request.headers["Accept-Language"])
    titles = [card_of(api, site.url(), lang=tag)["title"] for tag in ("de-AT", "DE", "", "fr")]
    assert (titles, len(site.requests)) == (["de", "de", "en,*;q=0.5", "fr"], 3)


def test_a_hit_does_not_touch_the_database(api, site, django_assert_num_queries):
    site.routes["/"] = page()
    card_of(api, site.url())
    settle()
    card_of(api, site.url())
    with django_assert_num_queries(0):
        card_of(api, site.url())


def test_a_page_cannot_write_the_card_that_it_names_as_canonical(api, site):
    site.routes |= {"/liar": page("Fake", url=site.url("/real")), "/real": page("Real")}
    assert card_of(api, site.url("/liar"))["canonical_url"] == site.url("/real")
    assert card_of(api, site.url("/real"))["title"] == "Real"


def test_cookies_and_the_hop_count_travel_between_domains(api, make_site):
    home, login = make_site(), make_site()
    home.routes["/"] = {"status": 302, "headers": {"Location": login.url(), "Set-Cookie": "a=1"}}
    home.routes["/back"] = page("Back") | {"needs_cookie": "a=1"}
    login.routes["/"] = redirect(home.url("/back"))
    card = card_of(api, home.url(), include="raw")
    assert (card["title"], card["raw"]["redirects"]) == ("Back", [home.url(), login.url()])
    assert "Cookie" not in login.requests[0].headers

    home.routes["*"] = lambda request: redirect(login.url(request.path + "x"))
    login.routes["*"] = lambda request: redirect(home.url(request.path + "x"))
    assert card_of(api, home.url("/far"))["reason"] == "too_many_redirects"
    assert len(home.requests + login.requests) == 3 + 6


def test_a_full_domain_queue_answers_busy(api, site, settings):
    settings.LINKCARD_QUEUE_SIZE = 1
    gate = threading.Event()
    site.routes["*"] = page() | {"gate": gate}
    cards = [preview(api, site.url(f"/{n}"), wait=0).json() for n in range(7)]
    gate.set()
    assert [card["status"] for card in cards] == ["pending"] * 6 + ["plain"]
    assert (cards[-1]["reason"], cards[-1]["retryable"]) == ("busy", True)


@pytest.mark.parametrize(
    ("scopes", "status", "code"), [(None, 401, "unauthenticated"), (["links"], 403, "forbidden")]
)
def test_a_key_with_the_scope_is_needed(api, site, scopes, status, code):
    key = keys.create(api.account, scopes) if scopes else "lc_unknown"
    response = preview(APIClient(headers={"X-API-Key": key}), site.url())
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert key not in str(list(ApiKey.objects.values()))
