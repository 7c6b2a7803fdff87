"""A listener outside the allowed networks must see no connection, however it is named."""

import pytest

from tests.support.fetching import StubResolver
from tests.support.sites import Listener, image, page, redirect

SPELLINGS = [
    "127.0.0.1",
    "2130706433",
    "0x7f.1",
    "0177.0.0.1",
    "127.1",
    "127.0.0.1.",
    "①②⑦.0.0.1",
    "%31%32%37.0.0.1",
    "[::ffff:127.0.0.1]",
    "localhost",
    "LOCALHOST",
]


@pytest.fixture
def private():
    with Listener() as listener:
        yield listener
        assert listener.connections == 0


def test_by_address_in_any_spelling_or_by_name(stack, private):
    for host in SPELLINGS:
        card = stack.card(f"http://{host}:{private.port}/")
        assert (card["status"], card["reason"]) == ("plain", "private_address"), host


@pytest.mark.parametrize("tls", [False, True])
def test_by_redirect_or_refresh(stack, make_site, private, tls):
    refresh = f"0; url={private.url()}"
    routes = {
        "/redirect": redirect(private.url()),
        "/meta": page(head=f'<meta http-equiv="refresh" content="{refresh}">'),
        "/header": page() | {"headers": {"Content-Type": "text/html", "Refresh": refresh}},
    }
    site = make_site(routes, tls=tls)
    assert {stack.card(site.url(path))["reason"] for path in routes} == {"private_address"}


def test_as_an_image_icon_or_oembed_endpoint(stack, site, private):
    head = (
        f'<link rel="icon" href="{private.url("/icon.png")}">'
        f'<link rel="alternate" type="application/json+oembed" href="{private.url("/oembed")}">'
        '<meta property="og:image" content="/hop"><meta property="og:image" content="/good">'
    )
    site.routes |= {
        "/": page("Kept", private.url("/a.jpg"), head=head),
        "/hop": redirect(private.url("/b.jpg")),
        "/good": image(),
    }
    card = stack.card(site.url(), include="raw")
    assert (card["title"], card["raw"]["image_source"]) == ("Kept", site.url("/good"))
    assert stack.get(card["icon"]["url"]).status_code == 404


def test_by_a_name_whose_answer_changes_between_look_ups(api, site, monkeypatch):
    answers = iter([[site.address]])
    resolver = StubResolver()
    resolver["turncoat.test"] = lambda: next(answers, ["127.0.0.1"])
    monkeypatch.setattr("socket.getaddrinfo", resolver.getaddrinfo)
    site.routes["/"] = page("First answer", "/cover.jpg")
    with Listener(port=site.port) as private:
        url = f"http://turncoat.test:{site.port}/"
        card = api.get("/api/v1/preview", {"url": url, "wait": 15}).json()
    assert (card["title"], card["image"], private.connections) == ("First answer", None, 0)


def test_a_certificate_for_another_name_is_refused(stack, make_site):
    wrong = make_site({"*": page()}, tls=True)
    wrong._tls = wrong._tls_context("another.test")
    assert stack.card(wrong.url())["reason"] == "tls"
    assert wrong.requests == []
