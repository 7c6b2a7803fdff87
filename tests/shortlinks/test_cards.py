"""A short link's card: for crawlers, on its + page and through the preview API."""

import io

import pytest
from django.core.management import call_command

from imaging.models import Naming
from shortlinks import tasks
from shortlinks.clicks import buffer
from shortlinks.models import ShortLink
from tests.shortlinks.support import CRAWLER, LINKS, make, visit
from tests.support import routes
from tests.support.asking import card_of, settle
from tests.support.sites import eventually


@pytest.fixture
def mill(make_site):
    return make_site(
        {
            "/": routes.page("The old mill", "/mill.jpg", description="A new wheel."),
            "/mill.jpg": routes.image(),
            "/own.png": routes.image(800, 400, "PNG"),
            "/away": routes.redirect("/"),
        }
    )


def crawl(client, path, headers=None):
    return visit(client, path, {"User-Agent": CRAWLER} | (headers or {}))


def own_card(api, code):
    def settled():
        card = api.get(f"{LINKS}/{code}").json()["card"]
        return card if card["image"] or card["image_failure"] else None

    assert eventually(settled)
    return settled()


def test_a_crawler_gets_the_targets_card_and_a_person_the_redirect(stack, mill):
    code = make(stack, mill.url("/"))["code"]
    stack.card(mill.url("/"))

    assert visit(stack, f"/s/{code}").status_code == 302
    page = crawl(stack, f"/s/{code}")

    assert (page.status_code, page.headers["Cache-Control"]) == (200, "no-store")
    assert '<meta property="og:title" content="The old mill">' in page.text
    assert f'href="{mill.url("/")}"' in page.text
    image = stack.get(page.text.split('"og:image" content="')[1].split('"')[0], key="")
    assert image.headers["Content-Type"] == "image/jpeg"
    assert mill.hits("/") == 1


def test_the_owners_words_and_image_replace_the_targets_and_stay_text(api, mill):
    card = {"title": '"><script>', "image_url": mill.url("/own.png")}
    make(api, mill.url("/"), code="own", card=card)
    image = own_card(api, "own")["image"]
    card_of(api, mill.url("/"))

    for page in (crawl(api, "/s/own").text, visit(api, "/s/own+").text):
        assert "&quot;&gt;&lt;script&gt;" in page
        assert "<script>" not in page
        assert "A new wheel." in page
        assert image in page
    assert api.get(image).status_code == 200
    buffer.pending.flush()
    link = api.get(f"{LINKS}/own").json()
    assert (link["clicks"], link["bot_clicks"]) == (0, 1)

    api.delete(f"{LINKS}/own")
    assert Naming.objects.filter(is_current=False).count() == 1


def test_an_image_that_cannot_be_had_says_why(api, mill):
    make(api, mill.url("/"), code="own", card={"image_url": mill.url("/missing.png")})

    assert own_card(api, "own")["image_failure"] == "http_error"


def test_owners_images_count_against_their_fetch_limit_and_wait_for_room(api, mill):
    api.account.fetches_per_minute = 1
    api.account.save()
    for code, path in (("a", "/own.png"), ("b", "/mill.jpg")):
        make(api, mill.url("/"), code=code, card={"image_url": mill.url(path)})
    own_card(api, "a")
    tasks.adopt_link_images()
    assert mill.hits("/mill.jpg") == 0

    api.account.fetches_per_minute = 0
    api.account.save()
    tasks.adopt_link_images()

    assert own_card(api, "b")["image"]


def test_a_crawler_is_sent_on_when_we_have_nothing_to_show(api, mill):
    make(api, mill.url("/missing"), code="bare")

    for path in ("/s/bare", "/s/bare%0A"):
        assert crawl(api, path)["Location"] == mill.url("/missing")


def test_the_plus_page_shows_where_a_link_leads_on_any_host(api, mill, short_host):
    make(api, mill.url("/?a=1&b=2"), code="a/b", domain=short_host)
    card_of(api, mill.url("/?a=1&b=2"))

    page = visit(api, "/s/a/b+", {"Host": short_host})

    assert mill.url("/?a=1&amp;b=2") in page.text
    assert "The old mill" in page.text
    assert "default-src 'none'" in page["Content-Security-Policy"]


def test_previewing_a_short_link_gives_its_card_without_a_fetch_of_ourselves(api, mill, short_host):
    plain = make(api, mill.url("/"))
    own = make(api, mill.url("/"), domain=short_host, card={"title": "Come and see"})

    card = card_of(api, plain["short_url"])
    dressed = card_of(api, own["short_url"])

    assert (card["url"], card["title"]) == (mill.url("/"), "The old mill")
    assert (dressed["title"], dressed["sources"]["title"]) == ("Come and see", "owner")
    assert dressed["image"] == card["image"]
    assert card_of(api, mill.url("/"))["title"] == "The old mill"
    assert mill.hits("/") == 1


def test_a_dead_short_link_has_a_plain_card(api, short_host):
    card = card_of(api, "https://go.test/nothing")

    assert (card["status"], card["reason"], card["retryable"]) == ("plain", "http_error", False)


def test_a_takedown_of_the_short_link_itself_stops_it_and_no_other(api, mill):
    bad, good = (make(api, mill.url("/"), card={"title": "Own"}) for _ in range(2))

    api.post("/api/v1/takedowns", {"url": bad["short_url"], "note": "A false card"})

    assert visit(api, f"/s/{bad['code']}").status_code == 410
    assert card_of(api, bad["short_url"])["status"] == "removed"
    assert visit(api, f"/s/{good['code']}").status_code == 302


def test_an_owners_card_does_not_outlive_a_takedown(api, mill):
    link = make(api, mill.url("/away"), card={"title": "Own", "image_url": mill.url("/own.png")})
    own_card(api, link["code"])
    assert card_of(api, link["short_url"])["title"] == "Own"
    settle()

    api.post("/api/v1/takedowns", {"url": mill.url("/"), "note": "Where the target redirects"})

    assert card_of(api, link["short_url"])["title"] is None
    assert crawl(api, f"/s/{link['code']}").status_code == 410


def test_a_forwarded_query_cannot_reach_what_is_taken_down(api, mill):
    make(api, mill.url("/"), code="open", forward_query=True)
    api.post("/api/v1/takedowns", {"url": mill.url("/?id=7"), "note": "Test"})

    assert visit(api, "/s/open?id=7&utm_source=x").status_code == 410
    assert visit(api, "/s/open?id=8").status_code == 302


def test_an_erasure_takes_the_links_to_its_target_and_owners_images_of_it(api, mill):
    make(api, mill.url("/"), code="to-it", title="A note")
    make(api, code="shows-it", card={"title": "Own", "image_url": mill.url("/own.png")})
    named = make(api, code="named")
    image = own_card(api, "shows-it")["image"]

    for arguments in (["--prefix", mill.url("/")], [named["short_url"]]):
        call_command("erase", *arguments, stdout=(printed := io.StringIO()))
        assert "1 short link." in printed.getvalue()

    assert [link["code"] for link in api.get(LINKS).json()["results"]] == ["shows-it"]
    assert mill.url("/") not in str(list(ShortLink.objects.values()))
    assert api.get(image).status_code == 404
    assert visit(api, "/s/to-it").status_code == 410
