from xml.etree import ElementTree

import micawber
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rest_framework.test import APIClient
from selectolax.lexbor import LexborHTMLParser

from fetcher.extraction.page import Embed
from moderation.accounts import keys
from previews.card_data import CardData, CardImage
from previews.compat.oembed import resources
from tests.support.images import decode
from tests.support.sites import image, page

PIXELS = st.integers(1, 2000)


def oembed(api, url, **query):
    return api.get("/oembed", {"url": url, "wait": 15} | query)


def test_micawber_turns_a_link_in_a_text_into_a_card(embedded_stack, site, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    site.routes |= {"/mill": page("Mill <b>", "/a", site_name="Valley News"), "/a": image()}
    provider = micawber.Provider(
        f"{embedded_stack.base}/oembed", timeout=30, api_key=embedded_stack.key, wait=15
    )
    providers = micawber.ProviderRegistry()
    providers.register(r"https?://\S+", provider)

    html = LexborHTMLParser(providers.parse_text(site.url("/mill")))
    assert html.css_first(".linkcard__title").text() == "Mill <b>"
    found = providers.request(site.url("/mill"), maxwidth=400)
    assert (found["version"], found["type"], found["width"]) == ("1.0", "rich", 400)
    assert found["provider_name"] == "Valley News"
    thumbnail = decode(embedded_stack.get(found["thumbnail_url"]).content)
    assert thumbnail.size == (found["thumbnail_width"], found["thumbnail_height"]) == (320, 168)
    assert len(site.requests) == 2
    assert embedded_stack.key not in embedded_stack.parts["web0"].log


def test_the_key_may_be_in_the_query_on_this_route_only(api, site):
    site.routes["/"] = page()
    query = {"url": site.url(), "api_key": keys.create(api.account), "wait": 15}
    routes = ("/oembed", "/api/v1/preview", "/compat/microlink")
    assert [APIClient().get(route, query).status_code for route in routes] == [200, 401, 401]
    assert APIClient().get("/oembed", query | {"api_key": "lc_wrong"}).status_code == 401


def test_a_fault_is_logged_without_the_key(api, site, monkeypatch, caplog):
    def fail(*arguments):
        raise RuntimeError("A fault of our own")

    monkeypatch.setattr(resources, "of", fail)
    key, client = keys.create(api.account), APIClient(raise_request_exception=False)
    assert oembed(client, site.url(), api_key=key).status_code == 500
    assert "A fault of our own" in caplog.text
    assert key not in caplog.text


def test_xml_says_the_same_as_json_and_other_formats_are_501(api, site):
    site.routes["/"] = page("Fish & <chips> ]]>")
    as_json, as_xml = oembed(api, site.url()).json(), oembed(api, site.url(), format="xml")
    assert as_xml["Content-Type"] == "text/xml; charset=utf-8"
    root = ElementTree.fromstring(as_xml.content)
    assert (root.tag, [child.tag for child in root]) == ("oembed", list(as_json))
    assert (root.findtext("title"), root.findtext("html")) == (
        "Fish & <chips> ]]>",
        as_json["html"],
    )
    assert oembed(api, site.url(), format="yaml").status_code == 501
    assert oembed(api, site.url(), maxwidth="wide").json()["code"] == "invalid_request"


@pytest.mark.parametrize("size", [(1200, 630), (1000, 333), (777, 1111)])
def test_an_image_is_a_photo_of_exactly_the_stated_size(api, site, size):
    site.routes["/a"] = image(*size)
    photo = oembed(api, site.url("/a"), maxwidth=400).json()
    assert photo["type"] == "photo"
    assert decode(api.get(photo["url"]).content).size == (photo["width"], photo["height"])


def test_an_unreadable_page_is_a_link(api, site):
    found = oembed(api, site.url("/missing")).json()
    assert (found["type"], "html" in found) == ("link", False)
    assert 0 < found["cache_age"] <= 3600


def test_a_player_keeps_its_proportions():
    player = Embed('https://player.test/"x', 1280, 720)
    card = CardData(url="https://tv.test/", status="ready", kind="video", embed=player)
    video = resources.of(card, card.url, resources.Box(640, 180))
    assert (video["type"], video["width"], video["height"]) == ("video", 320, 180)
    assert LexborHTMLParser(video["html"]).css_first("iframe").attributes["src"] == player.url


@given(
    st.builds(resources.Box, PIXELS, PIXELS),
    st.sampled_from(["page", "image", "video", "audio"]),
    st.none() | st.builds(CardImage, st.just("/a"), PIXELS, PIXELS, *[st.just("")] * 3),
    st.none() | st.builds(Embed, st.just("https://player.test/"), st.none() | PIXELS, PIXELS),
)
def test_nothing_is_larger_than_the_consumers_box(box, kind, picture, player):
    card = CardData(url="https://a.test/", status="ready", kind=kind, image=picture, embed=player)
    resource = resources.of(card, card.url, box)
    for prefix in ("", "thumbnail_"):
        assert 0 < resource.get(f"{prefix}width", 1) <= box.width
        assert 0 < resource.get(f"{prefix}height", 1) <= box.height
    assert ("width" in resource) == (resource["type"] != "link")
