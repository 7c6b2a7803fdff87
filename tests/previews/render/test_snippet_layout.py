import re

import pytest
from django.contrib.staticfiles import finders
from msgspec.structs import replace
from playwright.sync_api import expect

from fetcher.extraction.page import Embed, Label, Rating
from previews.card_data import CardData, CardImage
from previews.compat.oembed import resources
from previews.render import snippet
from tests.previews.render import samples
from tests.support.browser import open_page

pytestmark = pytest.mark.xdist_group("snippet")

IMAGE = CardImage("http://127.0.0.1/a.webp", 1200, 630, None, "", "#000000")
CARD = CardData(url="https://news.test/a", status="ready", title="Mill", image=IMAGE)
LONG = "Wide words " * 40
FULLEST = replace(CARD, title=LONG, description=LONG, site_name=LONG, author=LONG)
SAMPLES = samples.cards()


@pytest.fixture(scope="module")
def browser():
    with open_page(offline=True) as page:
        yield page


@pytest.fixture
def show(browser):
    """Only samples have images that load, so the others look as if theirs were missing."""

    def show(html):
        browser.set_content(f"<!doctype html>{html}")
        browser.add_style_tag(path=finders.find(snippet.STYLESHEET))
        return lambda selector: browser.locator(selector).bounding_box()

    return show


@pytest.mark.parametrize("box", [(9999, 9999), (300, 9999), (200, 200), (520, 138)])
def test_the_fullest_card_stays_in_the_box_that_oembed_states(show, box):
    card = replace(FULLEST, published_at="2021-10-09")
    resource = resources.of(card, card.url, resources.Box(*box))
    actual = show(resource["html"])(".linkcard")
    assert actual["width"] == resource["width"] <= box[0]
    assert resource["height"] - 10 < actual["height"] <= resource["height"] <= box[1]


@pytest.mark.parametrize(("title", "is_mirrored"), [("Mill", False), ("طاحونة", True)])
def test_the_title_decides_the_direction(show, title, is_mirrored):
    card = replace(CARD, title=title, site_name="News", description="עברית")
    box = show(snippet.render(card, size="compact"))
    assert (box(".linkcard__picture")["x"] > box(".linkcard__text")["x"]) is is_mirrored


def test_a_long_site_name_cannot_hide_the_host(show):
    box = show(snippet.render(FULLEST))
    card, host = box(".linkcard"), box(".linkcard__host")
    assert host["width"] > 40
    assert host["x"] + host["width"] < card["x"] + card["width"]


@pytest.mark.parametrize("box", [(9999, 9999), (200, 9999), (300, 240), (520, 138)])
def test_facts_and_labels_stay_in_the_box_too(show, box):
    details = replace(SAMPLES["event"].details, place=LONG[:200], rating=Rating(4))
    card = replace(FULLEST, type="event", details=details, labels=[Label(LONG, LONG)] * 4)
    resource = resources.of(card, card.url, resources.Box(*box))
    assert (
        resource["height"] - 10
        < show(resource["html"])(".linkcard")["height"]
        <= resource["height"]
        <= box[1]
    )


@pytest.mark.parametrize(
    ("title", "language", "is_mirrored"),
    [
        ("iPhone חדש הושק", None, True),
        ("Apple Watch Ultra חדש", "he", True),
        ("שלום means peace", "en", False),
    ],
)
def test_the_first_word_does_not_decide_the_direction(show, title, language, is_mirrored):
    box = show(snippet.render(replace(CARD, title=title, language=language), size="compact"))
    assert (box(".linkcard__picture")["x"] > box(".linkcard__text")["x"]) is is_mirrored


@pytest.mark.parametrize("size", ["large", "compact"])
def test_the_head_of_a_document_is_in_view(show, size):
    box = show(snippet.render(SAMPLES["pdf"], size=size))
    frame, sheet = box(".linkcard__picture"), box(".linkcard__picture img")
    assert sheet["y"] > frame["y"]
    assert frame["x"] < sheet["x"] < sheet["x"] + sheet["width"] < frame["x"] + frame["width"]


@pytest.mark.parametrize("size", ["large", "compact"])
def test_a_sensitive_picture_is_blurred_until_it_is_asked_for(browser, show, size):
    show(snippet.render(SAMPLES["sensitive"], size=size))
    picture = browser.locator(".linkcard__picture img")
    expect(picture).to_have_css("filter", re.compile("blur"))
    browser.locator("summary").click()
    expect(picture).to_have_css("filter", "none")
    browser.locator("summary").click()
    expect(picture).to_have_css("filter", re.compile("blur"))


def test_a_player_loads_only_when_it_is_pressed(browser, show):
    requested = []

    def answer(route):
        requested.append(route.request.url)
        route.fulfill(body="<p>Playing</p>", content_type="text/html")

    address = "https://player.example/41?a=%22&b='"
    card = replace(SAMPLES["video"], embed=Embed(address), title='"><b>')
    browser.route("https://*.example/**", answer)
    show(snippet.render(card, player=True) + snippet.render(SAMPLES["audio"], player=True))
    frame = browser.frame_locator("iframe")
    expect(frame.get_by_label("Play")).to_have_attribute("href", address)
    assert requested == []
    frame.get_by_label("Play").click()
    expect(frame.get_by_text("Playing")).to_be_visible(timeout=60_000)
    assert [url.partition("?")[0] for url in requested] == ["https://player.example/41"]
