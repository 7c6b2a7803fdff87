"""The page at / says what happened, and keeps the link through every mishap."""

import threading

import pytest
from selectolax.lexbor import LexborHTMLParser

from dashboard import playground
from shortlinks.models import ShortLink
from tests.support.asking import settle
from tests.support.sites import NETWORK, image, page

pytestmark = pytest.mark.usefixtures("pipeline")


def ask(client, url, **more):
    return client.post("/try", {"url": url} | more, follow=True)


def text_of(response, selector):
    return " ".join(LexborHTMLParser(response.text).css_first(selector).text().split())


def box_of(response):
    return LexborHTMLParser(response.text).css_first("#url").attributes["value"]


def test_a_failed_refresh_is_said_beside_the_old_card(admin_client, site):
    site.routes["/"] = page("Old")
    ask(admin_client, f"Look at {site.url()}, please.")
    site.routes["/"] = {"status": 500}
    shown = ask(admin_client, site.url(), refresh="")
    assert text_of(shown, ".verdict--pending").startswith(
        "Could not refresh: The site answered with an error (500) this card is from"
    )
    assert text_of(shown, ".linkcard__title") == "Old"


def test_an_error_status_and_a_refused_image_are_named(admin_client, site):
    site.routes |= {"/": page("Mill", "/gone"), "/closed": {"status": 403}}
    assert "(http_error 403)" in text_of(ask(admin_client, site.url("/closed")), ".verdict")
    shown = ask(admin_client, site.url())
    cause = f"{site.url('/gone')} is not shown. The site answered with an error (404)."
    assert cause in text_of(shown, ".warnings")
    assert "image refused" in text_of(shown, ".fields")


def test_a_local_page_names_the_setting_and_then_gets_its_card(admin_client, site, settings):
    site.routes["/"] = page("Local")
    settings.LINKCARD_ALLOW_NETWORKS = []
    assert "LINKCARD_ALLOW_NETWORKS" in text_of(ask(admin_client, site.url()), ".advice")
    assert not site.connections
    settings.LINKCARD_ALLOW_NETWORKS = [NETWORK]
    assert text_of(ask(admin_client, site.url()), ".linkcard__title") == "Local"


def test_the_page_reloads_until_a_slow_refresh_has_its_picture(admin_client, site, monkeypatch):
    site.routes |= {"/": page("Old", "/a"), "/a": image(800, 400)}
    ask(admin_client, site.url())
    gate = threading.Event()
    site.routes |= {"/": page("New", "/b"), "/b": image(600, 400) | {"gate": gate}}
    monkeypatch.setattr(playground, "WAIT_SECONDS", 0.3)
    waiting = ask(admin_client, site.url(), refresh="")
    gate.set()
    assert waiting["Refresh"] == "2"
    assert text_of(waiting, ".verdict").startswith("Being fetched this card is from")
    settle()
    done = admin_client.get("/", {"url": site.url()})
    assert "Refresh" not in done.headers
    assert done.context["report"]["card"].image.width == 600


def test_shortening_twice_gives_one_link_and_the_command_names_its_key(admin_client, site):
    shown = ask(admin_client, site.url())
    assert "create_key" in text_of(shown, ".hint")
    for _ in range(2):
        shown = admin_client.post("/shorten", {"url": site.url()}, follow=True)
        assert text_of(shown, "#short") == ShortLink.objects.get().short_url


def test_the_link_survives_signing_out_here_or_in_another_tab(admin_client, admin_user, site):
    def sign_in(response):
        login = {"username": admin_user.username, "password": "password"}
        return admin_client.post(response.redirect_chain[-1][0], login, follow=True)

    onward = LexborHTMLParser(ask(admin_client, site.url()).text).css_first("[name=next]")
    signed_out = admin_client.post(
        "/admin/logout/", {"next": onward.attributes["value"]}, follow=True
    )
    assert box_of(sign_in(signed_out)) == site.url()

    admin_client.logout()
    assert box_of(sign_in(ask(admin_client, site.url("/b")))) == site.url("/b")

    admin_client.handler.enforce_csrf_checks = True
    outdated = ask(admin_client, site.url("/c"))
    assert (outdated.status_code, box_of(outdated)) == (403, site.url("/c"))
    assert "nothing was done" in text_of(outdated, ".advice")


def test_a_link_to_a_section_draws_that_section(admin_client, site):
    body = '<title>Guide</title><h2 id="install">Install</h2><p>Unpack it, and then run it.</p>'
    site.routes["/"] = {"headers": {"Content-Type": "text/html"}, "body": body.encode()}
    shown = ask(admin_client, site.url("/#install"))
    assert text_of(shown, ".linkcard__section") == "Install"
    assert "include=section" in text_of(shown, "#curl")


def test_a_very_long_link_gets_a_page(admin_client, site):
    site.routes["*"] = page("Long")
    for letters in (800, 2000):
        shown = ask(admin_client, url := site.url("/" + "水" * letters))
        assert box_of(shown) == url
        assert "<html" in shown.text
    assert text_of(ask(admin_client, site.url("/" + "水" * 800)), ".linkcard__title") == "Long"


def test_each_box_of_the_api_docs_says_what_it_is_for(client):
    schemes = client.get("/api/schema").json()["components"]["securitySchemes"]
    assert all(scheme.get("description") for scheme in schemes.values())
    assert next(iter(schemes.values())).get("in") != "query"
