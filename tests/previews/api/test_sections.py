import threading

from selectolax.lexbor import LexborHTMLParser

from moderation.models import Takedown
from previews import card_cache
from previews.models import Card
from tests.support.asking import age_cards, card_of, preview, refresh, settle
from tests.support.load import preview_at_once
from tests.support.sites import eventually, redirect

BODY = """<title>Manual</title><h2 id="install">Install</h2><p>Run &lt;b>pip.</p>
<h2 id="größe">Size</h2><p>Small.</p><h2 id="user-content-use">Use</h2><p>Turn it.</p>"""
MANUAL = {"status": 200, "headers": {"Content-Type": "text/html; charset=utf-8"}, "body": BODY}
INSTALL = {"title": "Install", "text": "Run <b>pip."}


def section_of(api, url, **query):
    return card_of(api, url, include="section", **query)["section"]


def test_all_parts_of_a_page_cost_one_fetch(api, site):
    site.routes["/"] = MANUAL
    fragments = ["#install", "#größe", "#use", "#install:~:text=pip", "#missing", ""]
    body = {"urls": [site.url(f"/{each}") for each in fragments], "include": "section", "wait": 15}
    results = api.post("/api/v1/previews", body).json()["results"]
    titles = [(result["card"]["section"] or {}).get("title") for result in results]
    assert titles == ["Install", "Size", "Use", "Install", None, None]
    assert section_of(api, site.url("/#install")) == INSTALL
    assert "section" not in card_of(api, site.url("/#install"))
    assert site.hits("/") == 1


def test_a_card_grows_only_when_a_section_is_asked_for(api, site):
    def manual(request):
        if "If-None-Match" in request.headers:
            return {"status": 304}
        return MANUAL | {"headers": MANUAL["headers"] | {"ETag": '"1"'}}

    site.routes["/"] = manual
    card_of(api, site.url("/#install"))
    assert section_of(api, site.url()) is None
    assert section_of(api, site.url("/#install"), fetch="false") is None
    settle()
    assert "sections" not in Card.objects.get().content
    assert site.hits("/") == 1

    assert section_of(api, site.url("/#install")) == INSTALL
    assert section_of(api, site.url("/#use"))["text"] == "Turn it."
    assert site.hits("/") == 2
    assert b"Turn it" not in card_cache.encode(card_cache.entry_of(Card.objects.get()))


def test_sections_follow_redirects_and_refreshes(api, site, make_site):
    other = make_site({"/": MANUAL})
    site.routes["/"] = redirect(other.url())
    assert section_of(api, site.url("/#install")) == INSTALL
    other.routes["/"] = MANUAL | {"body": BODY.replace("Install<", "Set up<")}
    refresh(api, site.url())
    assert section_of(api, site.url("/#install"))["title"] == "Set up"
    assert other.hits("/") == 2


def test_a_request_that_joins_a_fetch_without_sections_still_gets_them(api, site, monkeypatch):
    gate = threading.Event()
    site.routes["/"] = MANUAL | {"gate": gate}
    assert preview(api, site.url(), wait=0).status_code == 202
    assert eventually(lambda: site.hits("/"))
    poll = card_cache.stored
    monkeypatch.setattr(card_cache, "stored", lambda key: gate.set() or poll(key))
    assert section_of(api, site.url("/#install")) == INSTALL
    assert site.hits("/") == 2


def test_a_site_that_is_down_is_not_asked_again_for_each_part(api, site):
    site.routes["/"] = MANUAL
    card_of(api, site.url())
    settle()
    site.routes["/"] = {"status": 500}
    assert [section_of(api, site.url(f"/#{name}")) for name in ("install", "use")] == [None, None]
    assert site.hits("/") == 2

    site.routes["/"] = MANUAL
    age_cards(minutes=6)
    assert section_of(api, site.url("/#install")) == INSTALL


def test_the_snippet_shows_the_section_until_the_page_is_taken_down(api, site):
    site.routes["/"] = MANUAL
    html = LexborHTMLParser(card_of(api, site.url("/#install"), include="section,html")["html"])
    shown = [html.css_first(f".linkcard__{part}").text() for part in ("section", "description")]
    assert shown == list(INSTALL.values())
    Takedown.objects.create(reach="url", target=site.url(), category="abuse", note="Test")
    assert section_of(api, site.url("/#install")) is None


def test_a_crowd_that_asks_for_parts_during_a_fetch_costs_one_more(stack, make_site):
    gate = threading.Event()
    site = make_site({"/": MANUAL | {"gate": gate}})
    assert stack.preview(site.url(), wait=0).status_code == 202
    urls = [site.url("/#install"), site.url("/#use")] * 15

    answers = preview_at_once(stack, urls, then=gate.set, include="section")

    assert [card["section"]["title"] for _, card in answers] == ["Install", "Use"] * 15
    assert site.hits("/") == 2
