import json
import subprocess
import threading

import pytest

from moderation.accounts import keys
from moderation.models import Account
from tests.support.processes import ROOT, program
from tests.support.sites import Listener, image, page

ROUTE = "/compat/microlink"


def mql(stack, *calls):
    """Each call is a URL and the client's options."""
    usual = {"endpoint": stack.base + ROUTE, "apiKey": stack.key}
    given = json.dumps([(url, usual | options) for url, options in calls])
    command = [program("node"), ROOT / "tests/clients/microlink.js", given]
    done = subprocess.run(command, env={}, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_real_client_gets_our_card_and_can_force_a_fetch(embedded_stack, site):
    head = '<link rel="icon" href="/a"><meta name="author" content="Odile Varnquist">'
    tags = {"description": "Turns", "site_name": "Valley News", "locale": "de", "head": head}
    story = page("Mill", "/a", article_published_time="2021-10-09T08:00:00+02:00", **tags)
    site.routes |= {"/": story, "/a": image()}
    first, again = mql(embedded_stack, (site.url(), {}), (site.url(), {"screenshot": False}))
    card, data = embedded_stack.card(site.url()), first["data"]
    assert (first, first["status"], site.hits("/")) == (again, "success", 1)

    size = len(embedded_stack.get(card["image"]["url"]).content)
    assert data.pop("logo")["url"] == card["icon"]["url"]
    assert data == {
        "title": "Mill",
        "description": "Turns",
        "lang": "de",
        "author": "Odile Varnquist",
        "publisher": "Valley News",
        "date": "2021-10-09T06:00:00.000Z",
        "url": site.url(),
        "image": {
            "url": card["image"]["url"],
            "type": "webp",
            "size": size,
            "size_pretty": f"{size / 1000:.3g} kB",
            "width": 1200,
            "height": 630,
        },
    }
    site.routes["/"] = page("New wheel")
    assert mql(embedded_stack, (site.url(), {"force": True}))[0]["data"]["title"] == "New wheel"


def test_lasting_failures_reach_the_real_client_as_4xx(embedded_stack, site):
    with Listener() as private:
        errors = mql(
            embedded_stack,
            (site.url(), {"apiKey": "wrong"}),
            (f"http://user:secret@{site.address}/", {}),
            (private.url(), {}),
            (site.url(), {"screenshot": True}),
            (site.url(), {"data": {"price": {"selector": "b"}}}),
        )
        assert private.connections == 0
    assert {(error["name"], error["status"]) for error in errors} == {("MicrolinkError", "fail")}
    assert [(error["statusCode"], error["code"]) for error in errors] == [
        (401, "EAUTH"),
        (400, "EINVALURL"),
        (403, "EFORBIDDENURL"),
        (400, "EINVALQUERY"),
        (400, "EINVALQUERY"),
    ]
    assert "screenshot" in errors[3]["description"]
    assert not site.requests


def test_an_unreadable_page_is_a_success_with_a_title_from_its_url(api, site):
    answer = api.get(ROUTE, {"url": site.url("/the-old-mill")}).json()
    assert (answer["status"], answer["data"]["image"]) == ("success", None)
    assert "old mill" in answer["data"]["title"].lower()


def test_a_pending_card_is_a_503_that_the_client_will_retry(api, site):
    gate = threading.Event()
    site.routes["/"] = page() | {"gate": gate}
    response = api.get(ROUTE, {"url": site.url(), "wait": 0})
    gate.set()
    assert (response.status_code, response["Retry-After"]) == (503, "1")
    assert response.json()["code"] == "ETIMEOUT"


@pytest.mark.parametrize("route", [ROUTE, "/oembed"])
def test_drop_in_routes_count_against_the_accounts_limit(api, site, route):
    site.routes["*"] = page()
    headers = {"X-API-Key": keys.create(Account.objects.create(name="small", fetches_per_minute=1))}
    api.get("/api/v1/preview", {"url": site.url("/a"), "wait": 15}, headers=headers)
    cached, new = (
        api.get(route, {"url": site.url(path)}, headers=headers) for path in ("/a", "/b")
    )
    assert (cached.status_code, new.status_code) == (200, 429)
    assert int(new["Retry-After"]) > 0


def test_a_bare_date_is_midnight_in_utc(api, site):
    site.routes["/"] = page(article_published_time="2021-10-09")
    assert api.get(ROUTE, {"url": site.url()}).json()["data"]["date"] == "2021-10-09T00:00:00.000Z"
