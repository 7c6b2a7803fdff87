import json

import msgspec
from selectolax.lexbor import LexborHTMLParser

from fetcher.extraction import describe_file, with_oembed
from fetcher.extraction.page import Details, Media
from previews import card_cache
from previews.models import Card
from tests.support.asking import age_cards, card_of, refresh, settle
from tests.support.markup import json_ld, meta
from tests.support.sites import image

OFFER = {"price": "19.90", "priceCurrency": "EUR", "availability": "InStock"}
KETTLE = json_ld(
    {"@type": "Product", "name": "Kettle", "offers": OFFER, "aggregateRating": {"ratingValue": 4}}
)
NO_DETAILS = dict.fromkeys(Details.__struct_fields__)


def html(body, **headers):
    return {"status": 200, "headers": {"Content-Type": "text/html", **headers}, "body": body}


def test_price_and_stock_do_not_outlive_the_card_when_refreshes_fail(api, site):
    site.routes["/kettle"], url = html(KETTLE, ETag='"1"'), site.url("/kettle")
    details = card_of(api, url)["details"]
    assert details["price"] == {"amount": "19.90", "currency": "EUR"}
    settle()

    site.routes["/kettle"] = {"status": 503}
    age_cards(hours=25)
    card_of(api, url)
    settle()
    card = card_of(api, url)
    assert (card["status"], card["details"]) == (
        "ready",
        NO_DETAILS | {"rating": details["rating"]},
    )
    assert not {"price", "availability"} & set(card["sources"])

    site.routes["/kettle"] = {"status": 304}
    age_cards(minutes=6)
    card_of(api, url)
    settle()
    assert card_of(api, url)["details"] == details


def test_a_failed_refresh_within_the_lifetime_keeps_the_price(api, site):
    site.routes["/kettle"] = html(KETTLE)
    details = card_of(api, site.url("/kettle"))["details"]
    settle()
    site.routes["/kettle"] = {"status": 503}
    age_cards(hours=23)
    assert refresh(api, site.url("/kettle")).json()["details"] == details
    assert Card.objects.get().failure


def test_an_older_card_gains_the_fields_though_its_page_is_unchanged(api, site):
    def kettle(request):
        return {"status": 304} if "If-None-Match" in request.headers else html(KETTLE, ETag='"1"')

    site.routes["/kettle"], url = kettle, site.url("/kettle")
    card_of(api, url)
    settle()
    Card.objects.update(content={"title": "Kettle"}, validators={"url": url, "etag": '"1"'})
    age_cards(hours=25)
    card_of(api, url)
    settle()
    assert card_of(api, url)["type"] == "product"


def test_an_older_cache_entry_opens_with_every_key(api, site):
    site.routes["/"] = html("<title>Mill</title>")
    card_of(api, site.url())
    assert Card.objects.get().content.keys().isdisjoint({"details", "labels", "sensitive"})
    entry = msgspec.msgpack.decode(card_cache.encode(card_cache.entry_of(Card.objects.get())))
    older = [{"url": site.url(), "status": "ready"}, *entry[1:9]]
    card = msgspec.to_builtins(card_cache.decode(msgspec.msgpack.encode(older)).card)
    added = {"type": None, "details": NO_DETAILS, "labels": [], "sensitive": False, "media": None}
    assert {name: card[name] for name in added} == added


def test_hostile_text_in_facts_stays_text(api, site):
    text = "<img src=x onerror=a>\"'\x1b[2J\u202e&"
    plain = "<img src=x onerror=a>\"'[2J&"
    event = {
        "@type": "Event",
        "location": text,
        "startDate": text,
        "offers": {"price": 5, "priceCurrency": text},
    }
    site.routes["/fair"] = html(
        f"<title>Fair</title>{json_ld(event)}{meta('twitter:label1', text)}"
        f"{meta('twitter:data1', text + ' too')}{meta('og:video', 'javascript:a.mp4')}",
        **{"Content-Type": "text/html; charset=utf-8"},
    )
    card = card_of(api, site.url("/fair"), include="html", player="true")
    assert card["details"] == NO_DETAILS | {
        "place": plain,
        "price": {"amount": "5", "currency": None},
    }
    assert (card["labels"], card["media"]) == ([{"label": plain, "value": f"{plain} too"}], None)
    drawn = LexborHTMLParser(card["html"])
    assert not drawn.css("[onerror]")
    assert drawn.text().count(plain) == 3


def test_other_apps_get_no_picture_of_a_sensitive_page(api, client, site):
    tags = meta("rating", "adult") + meta("og:title", "Life drawing") + meta("og:image", "/a")
    site.routes |= {"/": html(tags), "/a": image()}
    assert card_of(api, site.url())["image"]
    resource = api.get("/oembed", {"url": site.url()}).json()
    assert "thumbnail_url" not in resource
    assert "Life drawing" in resource["html"]
    assert "linkcard__picture" not in resource["html"]

    code = api.post("/api/v1/links", {"url": site.url()}).json()["code"]
    page = client.get(f"/s/{code}", headers={"User-Agent": "Twitterbot/1.0"}).text
    assert '<meta name="rating" content="adult">' in page
    assert "/images/" not in page


def test_a_recording_known_only_by_oembed_has_its_type_and_length():
    frame = '<iframe src="https://player.example/41"></iframe>'
    answer = json.dumps({"type": "video", "title": "Mill", "html": frame, "duration": 62}).encode()
    page = with_oembed(None, answer, "https://clips.example/41", "https://clips.example/o").page
    assert (page.type, page.details.duration, page.sources["duration"]) == ("video", 62, "oembed")


def test_a_link_to_a_recording_is_its_own_media():
    page = describe_file("https://cdn.example/a", "audio/mpeg", {})
    assert (page.type, page.media) == ("audio", Media("https://cdn.example/a", "audio/mpeg"))
    assert describe_file("http://cdn.example/a", "audio/mpeg", {}).media is None


def test_staff_see_the_facts_and_only_the_playground_has_a_player(api, staff, site):
    clip = {"@type": "VideoObject", "name": "Mill", "duration": "PT4M13S"}
    site.routes["/mill"] = html(json_ld(clip) + meta("og:video", "https://cdn.example/a.mp4"))
    card_of(api, site.url("/mill"))
    playground = staff.get("/", {"url": site.url("/mill")})
    admin = staff.get(f"/admin/previews/card/{Card.objects.get().key}/change/", follow=True)
    for response, players in ((playground, 1), (admin, 0)):
        tree = LexborHTMLParser(response.text)
        assert tree.css_first(".linkcard__facts").text() == "4:13"
        assert len(tree.css("video[preload=none]")) == players
    assert "media-src https:" in playground["Content-Security-Policy"]
