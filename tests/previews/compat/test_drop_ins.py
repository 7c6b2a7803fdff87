"""What holds on every drop-in route, and the answers of those whose client was only read."""

import logging
import threading

import pytest
from rest_framework.test import APIClient
from selectolax.lexbor import LexborHTMLParser

from backends.process.log_format import Formatter
from moderation.accounts import keys
from moderation.models import Account
from previews.compat import summaly
from tests.support.asking import card_of, settle
from tests.support.sites import eventually, image, page, redirect

IFRAMELY, IFRAMELY_OEMBED = "/compat/iframely/iframely", "/compat/iframely/oembed"
SUMMALY, EDITORJS, SYNAPSE = "/compat/summaly", "/compat/editorjs", "/compat/synapse"
NEVER_PENDING = (IFRAMELY, IFRAMELY_OEMBED, SUMMALY, EDITORJS, SYNAPSE)
ALL = (*NEVER_PENDING, "/oembed", "/compat/microlink")
PLAYER = "https://player.test/41"
VIDEO = {"twitter_player": PLAYER, "twitter:player:width": 640, "twitter:player:height": 360}


@pytest.fixture
def mill(site):
    head = '<link rel="icon" href="/icon"><meta name="author" content="Odile Varnquist">'
    tags = {"description": "It <turns>", "site_name": "Valley News", "head": head}
    site.routes |= {"/": page("Mill", "/a", **tags), "/a": image(), "/old": redirect("/")}
    return site.url()


def ask(api, route, url, **query):
    return api.get(route, {"url": url, "wait": 15} | query)


def test_all_routes_share_one_fetch_and_take_a_key_or_token_in_the_path(api, site, mill):
    token = api.post("/api/v1/tokens", {"end_user": "ada"}).json()["token"]
    key, unscoped = keys.create(api.account), keys.create(api.account, ["links"])
    for route in ALL:
        assert "Mill" in ask(api, route, mill).text, route
        for credential, status in ((key, 200), (token, 200), ("lc_wrong", 401), (unscoped, 403)):
            response = ask(APIClient(), f"/k/{credential}{route}", mill)
            assert response.status_code == status, route
    assert site.hits("/") == 1


def test_no_answer_or_log_line_holds_a_key_from_the_path(api, mill, monkeypatch, caplog):
    key, client = keys.create(api.account), APIClient(raise_request_exception=False)
    token = api.post("/api/v1/tokens", {"end_user": "ada"}).json()["token"]
    monkeypatch.setattr(summaly, "summary_of", lambda card, address: 1 / 0)
    caplog.set_level(logging.INFO)
    for secret in (key, token):
        paths = ("/oembed", "/oembed/", "", "/", "/api/v1/links", SUMMALY, IFRAMELY)
        answers = [ask(client, f"/k/{secret}{path}", mill) for path in paths]
        answers += [client.post(f"/k/{secret}/oembed"), client.get(f"/k/{secret}/oembed")]
        assert [each.status_code for each in answers] == [200, *[404] * 4, 500, 200, 405, 400]
        assert not any(secret in f"{each.headers} {each.text}" for each in answers)
        logged = "".join(map(Formatter(as_json=True, show_urls=True).format, caplog.records))
        assert f"/k/lc_\\u2026{SUMMALY}" in logged
        assert secret[-20:] not in logged


def test_each_client_is_told_of_a_failure_in_its_own_way(api, site, mill):
    site.routes["/down"] = {"status": 503}
    assert api.post("/api/v1/takedowns", {"url": mill, "note": "Spam"}).status_code == 201
    for url, status in ((site.url("/missing"), 404), (site.url("/down"), 418), (mill, 404)):
        answers = {route: ask(api, route, url) for route in NEVER_PENDING}
        assert {answer.status_code for answer in answers.values()} == {404}
        cause = answers[SUMMALY].json()["detail"]
        assert answers[IFRAMELY].json() == {"status": status, "error": cause}
        assert answers[EDITORJS].json() == {"success": 0, "message": cause}
    assert "taken down" in cause
    locked = api.post("/api/v1/links", {"url": site.url("/b"), "password": "open sesame"}).json()
    assert ask(api, EDITORJS, locked["short_url"]).json()["success"] == 0
    assert ask(api, IFRAMELY, "ftp://mill.test").json()["status"] == 400
    assert "API key" in ask(APIClient(), IFRAMELY, mill, api_key="undefined").json()["error"]


def test_no_answer_is_pending_and_a_late_image_does_not_hold_the_text_back(api, site):
    text, picture = threading.Event(), threading.Event()
    site.routes |= {"/": page("Mill", "/a") | {"gate": text}, "/a": image() | {"gate": picture}}
    for route in NEVER_PENDING:
        response = ask(api, route, site.url(), wait=0)
        assert (response.status_code, response["Retry-After"]) == (503, "1"), route
    text.set()
    assert eventually(lambda: ask(api, IFRAMELY, site.url(), wait=0).status_code == 200)
    for route in NEVER_PENDING:
        response = ask(api, route, site.url(), wait=0)
        assert (response.status_code, "Mill" in response.text) == (200, True), route
        assert "pending" not in response.text, route
    picture.set()
    settle()


def test_fetches_count_against_the_accounts_limit(api, site, mill):
    key = keys.create(Account.objects.create(name="small", fetches_per_minute=1))
    for route in NEVER_PENDING:
        assert ask(api, f"/k/{key}{route}", mill).status_code == 200
        refused = ask(api, f"/k/{key}{route}", site.url("/new"))
        assert (refused.status_code, int(refused["Retry-After"]) > 0) == (429, True)


def test_only_a_client_with_a_flag_for_it_gets_a_sensitive_picture_or_player(api, site):
    rated = page("Life drawing", "/a", head='<meta name="rating" content="adult">', **VIDEO)
    site.routes |= {"/": rated, "/a": image()}
    picture = card_of(api, site.url())["image"]["url"]
    for route in set(ALL) - {SUMMALY}:
        text = ask(api, route, site.url()).text
        assert ("Life drawing" in text, picture in text, PLAYER in text) == (True, False, False)
    summary = ask(api, SUMMALY, site.url()).json()
    assert (summary["thumbnail"], summary["sensitive"]) == (picture, True)


def test_iframely_gives_what_outline_reads(api, mill):
    found = ask(APIClient(), IFRAMELY, f"{mill}#wheel", api_key=keys.create(api.account)).json()
    card = card_of(api, mill)
    assert LexborHTMLParser(found.pop("html")).css_first(".linkcard__title").text() == "Mill"
    webp, size = {"type": "image/webp"}, {"width": 1200, "height": 630}
    assert found == {
        "url": f"{mill}#wheel",
        "meta": {
            "title": "Mill",
            "description": "It <turns>",
            "site": "Valley News",
            "author": "Odile Varnquist",
            "canonical": mill,
        },
        "links": {
            "thumbnail": [
                {"href": card["image"]["url"], "rel": ["thumbnail"], "media": size} | webp
            ],
            "icon": [{"href": card["icon"]["url"], "rel": ["icon"]} | webp],
        },
        "rel": ["summary"],
    }
    older = ask(api, IFRAMELY_OEMBED, mill, maxwidth=400).json()
    assert (older["url"], older["description"], older["width"]) == (mill, "It <turns>", 400)


def test_a_player_and_a_photo_are_given_as_such(api, site):
    site.routes |= {"/": page("Clip", **VIDEO), "/a": image()}
    clip, photo = (ask(api, IFRAMELY, site.url(path)).json() for path in ("/", "/a"))
    assert (clip["rel"], clip["links"]["player"][0]["href"]) == (["player"], PLAYER)
    assert LexborHTMLParser(clip["html"]).css_first("iframe").attributes["src"] == PLAYER
    source = LexborHTMLParser(photo["html"]).css_first("img").attributes["src"]
    assert (photo["rel"], photo["links"]["image"][0]["href"]) == (["image"], source)
    player = ask(api, SUMMALY, site.url()).json()["player"]
    assert (player["url"], player["width"], player["height"]) == (PLAYER, 640, 360)


@pytest.mark.parametrize("callback", ["alert(1)//", "a;b", "<script>", "a[b()]", "a" * 101])
def test_a_jsonp_callback_is_only_a_name(api, mill, callback):
    response = ask(api, IFRAMELY_OEMBED, mill, callback=callback)
    assert (response.status_code, response["Content-Type"]) == (400, "application/json")
    assert response.json()["error"].startswith("callback:")


def test_summaly_gives_what_misskey_reads_in_the_language_that_it_asks_for(api, site, mill):
    sent = {"lang": "ja-JP", "followRedirects": "true", "operationTimeout": 10000}
    found = ask(api, SUMMALY, site.url("/old"), **sent).json()
    card = card_of(api, site.url("/old"), lang="ja")
    assert site.requests[0].headers["Accept-Language"].startswith("ja")
    assert found == {
        "url": mill,
        "title": "Mill",
        "description": "It <turns>",
        "icon": card["icon"]["url"],
        "thumbnail": card["image"]["url"],
        "thumbnailStyle": "summary_large_image",
        "sitename": "Valley News",
        "player": {"url": None, "width": None, "height": None, "allow": []},
        "sensitive": False,
        "activityPub": None,
        "fediverseCreator": None,
    }


def test_synapse_finds_only_the_description_in_the_html(api, mill):
    found = ask(api, SYNAPSE, mill, format="json").json()
    assert (found["type"], LexborHTMLParser(found["html"]).text()) == ("rich", "It <turns>")
    assert found["thumbnail_url"] == card_of(api, mill)["image"]["url"]
