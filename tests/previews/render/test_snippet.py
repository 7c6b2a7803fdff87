import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from previews.card_data import CardData, CardIcon, CardImage
from previews.render import snippet, terminal
from tests.support.asking import card_of, preview
from tests.support.sites import image, page

IMAGE = CardImage("http://127.0.0.1/a.webp", 1200, 630, None, "", "#000000")
CARD = CardData(url="https://news.test/a", status="ready", title="Mill", image=IMAGE)
LONG = "Wide words " * 40
HOSTILE = st.lists(st.sampled_from(['"', "'", "<b>", "</a>", "&lt;", " onclick=x ", "{{ a }}"]))


def drawn(card, **options):
    return LexborHTMLParser(snippet.render(card, **options))


@given(HOSTILE.map(lambda parts: "x".join([*parts, "."])))
def test_outside_text_stays_text(text):
    def card_with(value):
        fields = dict.fromkeys(("title", "description", "site_name", "author", "language"), value)
        return replace(CARD, **fields, image=replace(IMAGE, alt=value), icon=CardIcon(value))

    def outline(tree):
        return [(node.tag, list(node.attributes)) for node in tree.css("body *")]

    tree = drawn(card_with(text), href=f"https://news.test/{text}")
    assert outline(tree) == outline(drawn(card_with("harmless")))
    assert tree.css_first(".linkcard__title").text() == text
    assert tree.css_first("img").attributes["alt"] == text


@pytest.mark.parametrize("href", ["javascript:alert(1)", "data:text/html,x", "//news.test", ""])
def test_only_a_web_address_becomes_a_link(href):
    assert not drawn(CARD, href=href).css("a")


def test_a_removed_card_neither_shows_nor_leads_to_its_link():
    html = snippet.render(CardData(url="https://bad.test/", status="removed", reason="phishing"))
    assert "phishing" in html
    assert "bad.test" not in html


@pytest.mark.parametrize("picture", [None, replace(IMAGE, width=200), replace(IMAGE, height=1900)])
def test_a_card_without_a_banner_is_compact(picture):
    assert drawn(CARD).css(".linkcard--large")
    assert drawn(replace(CARD, image=picture)).css(".linkcard--compact")


def test_include_html_leads_to_the_address_as_given(api, site):
    site.routes |= {"/": page("Fish & <chips>", "/a"), "/a": image()}
    address = site.url("/?utm_source=chat#menu")
    card = card_of(api, address, include="html,raw", size="compact", theme="dark")
    tree = LexborHTMLParser(card["html"])
    assert tree.css_first("a.linkcard--compact.linkcard--dark").attributes["href"] == address
    assert tree.css_first(".linkcard__title").text() == "Fish & <chips>"
    assert tree.css_first("img").attributes["src"] == card["image"]["url"]
    assert ".linkcard" in b"".join(api.get(tree.css_first("link").attributes["href"])).decode()
    assert card["raw"]["open_graph"]

    body = {"text": f"See {address}.", "include": "html", "size": "compact", "theme": "dark"}
    assert api.post("/api/v1/previews", body).json()["results"][0]["card"]["html"] == card["html"]
    assert "size" in preview(api, address, size="huge").json()["detail"]


def test_the_terminal_card_fits_its_width_also_in_wide_characters():
    lines = terminal.draw(replace(CARD, title="水車" * 40, description=LONG, image=None), 40)
    assert max(len(line) + line.count("水") + line.count("車") for line in lines.split("\n")) <= 40
    assert lines.count("水") == 40
    assert terminal.draw(CARD, bold=str.upper).startswith("│ MILL\n")


@pytest.mark.parametrize(("color", "has_dark_ground"), [("#111111", False), ("#ffffff", True)])
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_logos_ground_follows_the_logo_and_not_the_theme(color, has_dark_ground, theme):
    tree = drawn(replace(CARD, image=replace(IMAGE, color=color)), theme=theme)
    assert bool(tree.css(".linkcard__picture--pale")) is has_dark_ground
