import pytest
from django.contrib.staticfiles import finders
from msgspec.structs import replace

from previews.card_data import CardData, CardImage
from previews.compat.oembed import resources
from previews.render import snippet
from tests.support.browser import open_page

pytestmark = pytest.mark.xdist_group("snippet")

IMAGE = CardImage("http://127.0.0.1/a.webp", 1200, 630, None, "", "#000000")
CARD = CardData(url="https://news.test/a", status="ready", title="Mill", image=IMAGE)
LONG = "Wide words " * 40
FULLEST = replace(CARD, title=LONG, description=LONG, site_name=LONG, author=LONG)


@pytest.fixture(scope="module")
def show():
    """No image loads here, which is how a card looks when its image is missing."""
    with open_page(offline=True) as browser:

        def show(html):
            browser.set_content(f"<!doctype html>{html}")
            browser.add_style_tag(path=finders.find(snippet.STYLESHEET))
            return lambda selector: browser.locator(selector).bounding_box()

        yield show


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
