"""What lies beyond a page's own tags: oEmbed, files, domain rules and overrides."""

import json

import pytest

from fetcher.links import parse_link
from moderation.models import DomainRule, Takedown
from previews import overrides
from tests.support.asking import age_cards, card_of, refresh
from tests.support.sites import eventually, image, page, redirect

PLAYER = '<iframe src="https://player.test/41" width="640" height="360"></iframe>'
ANSWER = {"version": "1.0", "type": "video", "title": "Otters", "html": PLAYER}
OEMBED = {"headers": {"Content-Type": "application/json"}, "body": json.dumps(ANSWER)}
PDF = image(format="PDF") | {"headers": {"Content-Type": "application/pdf"}}


def announcing(endpoint, title=None):
    return page(
        title, head=f'<link rel="alternate" type="application/json+oembed" href="{endpoint}">'
    )


def test_an_oembed_endpoint_on_another_domain_gives_a_player_address(api, make_site):
    provider = make_site({"*": OEMBED})
    site = make_site({"/": announcing(provider.url("/oembed"))})
    card = card_of(api, site.url())
    assert (card["title"], card["final_url"]) == ("Otters", site.url())
    assert card["embed"] == {"url": "https://player.test/41", "width": 640, "height": 360}


def test_a_taken_down_oembed_endpoint_is_not_asked_and_costs_the_page_nothing(api, make_site):
    provider = make_site({"*": OEMBED})
    Takedown.objects.create(reach="domain", target=provider.address, note="Test")
    site = make_site({"/": announcing(provider.url("/oembed"), "Own title")})
    assert (card_of(api, site.url())["title"], provider.requests) == ("Own title", [])


def test_a_link_to_an_image_is_downloaded_once(api, site):
    site.routes["/photo"] = image(640, 480, "PNG")
    card = card_of(api, site.url("/photo"))
    assert (card["kind"], card["image"]["width"], len(site.requests)) == ("image", 640, 1)


@pytest.mark.parametrize(
    "route", [image(8, 8), image(format="TIFF"), {"headers": {"Content-Type": "image/png"}}]
)
def test_a_link_to_an_image_that_gives_no_picture_is_downloaded_once_too(api, site, route):
    site.routes["/photo"] = route
    card = card_of(api, site.url("/photo"))
    assert (card["kind"], card["image"], len(site.requests)) == ("image", None, 1)


def test_an_image_may_come_from_a_proxy_that_changed_it(api, site):
    site.routes |= {"/": page(image="/a"), "/a": image() | {"status": 203}}
    assert card_of(api, site.url())["image"]["width"] == 1200


def test_a_card_that_missed_a_part_is_renewed_in_full(api, site):
    def unless_unchanged(route):
        tagged = route | {"headers": route["headers"] | {"ETag": '"1"'}}
        return lambda request: {"status": 304} if "If-None-Match" in request.headers else tagged

    site.routes |= {
        "/page": unless_unchanged(announcing("/oembed", "Own title")),
        "/oembed": {"status": 500},
        "/pdf": unless_unchanged({"headers": PDF["headers"] | {"Content-Length": 999}}),
    }
    page_url, pdf_url = site.url("/page"), site.url("/pdf")
    assert (card_of(api, page_url)["embed"], card_of(api, pdf_url)["image"]) == (None, None)

    site.routes |= {"/oembed": OEMBED, "/pdf": unless_unchanged(PDF)}
    age_cards(hours=25)
    assert eventually(lambda: card_of(api, page_url)["embed"] and card_of(api, pdf_url)["image"])


@pytest.mark.parametrize(
    ("media_type", "kind"),
    [("video/mp4", "video"), ("audio/mpeg", "audio"), ("application/pdf", "document")],
)
def test_a_large_file_is_described_without_being_downloaded(api, site, media_type, kind):
    headers = {"Content-Type": media_type, "Content-Length": 9_000_000}
    site.routes["/big.file"] = {"headers": headers, "stall": True}
    card = card_of(api, site.url("/big.file"))
    assert (card["status"], card["kind"], card["title"]) == ("ready", kind, "big.file")
    assert card["file"] == {"name": "big.file", "size": 9_000_000, "content_type": media_type}


def test_a_domain_rule_sets_the_user_agent_and_obeys_robots(api, site):
    site.routes |= {"/robots.txt": {"body": "User-agent: OurBot\nDisallow: /private"}, "*": page()}
    assert card_of(api, site.url("/private/before"))["status"] == "ready"
    DomainRule.objects.create(domain=site.address, user_agent="OurBot/1", obey_robots=True)
    assert card_of(api, site.url("/private/after"))["reason"] == "robots"
    assert card_of(api, site.url("/open"))["status"] == "ready"
    assert [request.path for request in site.requests[1:]] == ["/robots.txt", "/open"]
    assert site.requests[-1].headers["User-Agent"] == "OurBot/1"


def test_an_override_survives_refreshes_in_every_language(api, site):
    site.routes |= {
        "/": page("Wrong", "/a", description="Right"),
        "/a": image(),
        "/b": image(500, 500),
    }
    card_of(api, site.url())
    override = overrides.save(parse_link(site.url()), title="Mended", image_url=site.url("/b"))
    assert eventually(lambda: overrides.adopt_image(override) or override.picture)

    for card in (refresh(api, site.url()).json(), card_of(api, site.url(), lang="de")):
        assert (card["title"], card["description"]) == ("Mended", "Right")
        assert (card["image"]["width"], card["sources"]["title"]) == (500, "override")
    assert api.get(card["image"]["url"]).status_code == 200
    overrides.remove(override)
    assert card_of(api, site.url())["title"] == "Wrong"


def test_only_an_empty_shell_goes_to_the_browser_and_only_within_the_budget(api, site, settings):
    script = "<script>document.title = 'Set by ' + 'script'</script>"
    site.routes |= {
        "/static": page("Static", body=script),
        "*": page(None, body=f'<div id="root"></div>{script}'),
    }
    assert card_of(api, site.url("/off"))["reason"] == "no_metadata"
    settings.LINKCARD_HEADLESS, settings.LINKCARD_HEADLESS_PER_MINUTE = True, 1
    assert card_of(api, site.url("/static"))["title"] == "Static"
    assert card_of(api, site.url("/shell"))["title"] == "Set by script"
    assert card_of(api, site.url("/over-budget"))["reason"] == "no_metadata"


def test_the_browser_asks_nothing_of_what_is_taken_down(api, make_site, settings):
    settings.LINKCARD_HEADLESS = True
    banned, mixed = make_site(), make_site()
    sources = [banned.url("/a.js"), mixed.url("/bad/a.js"), "/moved.js", mixed.url("/good.js")]
    scripts = "".join(f'<script src="{source}"></script>' for source in sources)
    site = make_site({"/": page(None, body=scripts), "/moved.js": redirect(banned.url("/b.js"))})
    mixed.routes["/good.js"] = {
        "headers": {"Content-Type": "text/javascript"},
        "body": "document.title = 'Set by script'",
    }
    Takedown.objects.create(reach="domain", target=banned.address, note="Test")
    Takedown.objects.create(reach="prefix", target=mixed.url("/bad/"), note="Test")

    assert card_of(api, site.url())["title"] == "Set by script"
    assert (banned.requests, [request.path for request in mixed.requests]) == ([], ["/good.js"])


@pytest.mark.parametrize(("delay", "title"), [(0, "Harbour"), (30, "Moving")])
def test_a_refresh_header_is_followed_if_it_is_immediate(api, site, delay, title):
    headers = {"Content-Type": "text/html", "Refresh": f"{delay}; url=/new"}
    site.routes |= {"/": page("Moving") | {"headers": headers}, "/new": page("Harbour")}
    assert card_of(api, site.url())["title"] == title
