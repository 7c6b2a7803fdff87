import pytest

from fetcher.extraction.page import Details, Price, Rating
from tests.support.markup import article, json_ld, meta

TITLE = "<title>Copper kettle</title>"


def product(name, price, **properties):
    return {"@type": "Product", "name": name, "offers": {"price": price}, **properties}


def item(name, price, attributes="", inside=""):
    return (
        f'<div itemscope itemtype="https://schema.org/Product" {attributes}>{inside}{name}'
        '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer">'
        f'<span itemprop="price">{price}</span></p></div>'
    )


@pytest.mark.parametrize(
    ("html", "address", "expected"),
    [
        ("", "/a", None),
        (article(), "/a", "article"),
        (meta("og:type", "article"), "/a", "article"),
        (meta("og:type", "article"), "/", None),
        (meta("og:type", "profile"), "/a", "profile"),
        (meta("og:type", "product.group") + meta("og:price:amount", "5"), "/a", None),
        (article() + json_ld({"@type": ["Thing", "schema:Recipe"]}), "/a", "recipe"),
        (json_ld({"@type": "FAQPage", "mainEntity": [{"@type": "Question"}]}), "/a", None),
        (json_ld({"@type": "QAPage", "mainEntity": {"@type": "Question"}}), "/a", "discussion"),
        (meta("generator", "Discourse 3.2"), "/t/kettle/41", "discussion"),
        (meta("generator", "Discourse 3.2"), "/latest", None),
        (meta("og:type", "article"), "/@ada/109876543210", "post"),
        (meta("og:type", "article") + meta("generator", "mkdocs-1.6"), "/a", "documentation"),
        ("<pre>pip install kettle</pre>", "/docs/install", "documentation"),
    ],
)
def test_type(read, html, address, expected):
    page = read(TITLE + html, f"https://valley.example{address}").page
    assert (page.type, "type" in page.sources) == (expected, expected is not None)


@pytest.mark.parametrize(
    "html",
    [
        json_ld([product("Copper pan", 5), product("Copper kettle", 20)]),
        json_ld([product("Pan", 5), product("Model K2", 20, url="/news/mill")]),
        json_ld(product("Copper kettle", 20, isRelatedTo=product("Pan", 5))),
        json_ld(product("Copper kettle", 20, review={"reviewRating": {"ratingValue": 1}})),
        json_ld([product("Copper kettle", 0, offers={"@id": "#o"}), {"@id": "#o", "price": 20}]),
        article() + json_ld(product("Copper kettle", 20)),
        item("Pan", 5) + item("<h1>Copper kettle</h1>", 20),
        item("<h1>Copper kettle</h1>", 20, inside=item("Pan", 5, 'itemprop="isRelatedTo"')),
        item("<h1>Copper kettle</h1>", 20, inside=item("Pan", 5)),
        f"<aside>{item('Pan', 5)}</aside>{item('Kettle', 20)}",
    ],
)
def test_facts_are_those_of_the_main_thing(read, html):
    page = read(TITLE + html).page
    assert (page.type, page.details) == ("product", Details(price=Price("20")))


@pytest.mark.parametrize(
    "html",
    [
        json_ld([product("Big copper kettle set", 5), product("Small steel kettle", 20)]),
        json_ld({"@type": "ItemList", "itemListElement": [product("Copper kettle", 20)]}),
        json_ld(product("Pan", 5, url="/pan")),
        json_ld(product("Valley", 5, aggregateRating={"ratingValue": 5})),
        json_ld({"@type": "Review", "itemReviewed": product("Copper kettle", 20)}),
        article() + json_ld(product("Kettle", 20)),
        article() + json_ld({"@type": "VideoObject", "name": "Copper kettle", "duration": "PT1M"}),
        article() + json_ld({"@type": "Event", "name": "Our fair", "startDate": "2027-05-01"}),
        article() + item('<b itemprop="name">Pan</b>', 5),
        item("Pan", 5) + item("Pot", 7),
    ],
)
def test_lists_teasers_and_reviewed_things_give_no_facts(read, html):
    page = read(TITLE + html).page
    assert page.type in (None, "article")
    assert page.details == Details()


def test_two_descriptions_of_one_thing_complete_each_other(read):
    stars = {"@type": "Product", "name": "Copper kettle", "aggregateRating": {"ratingValue": 4}}
    page = read(TITLE + json_ld(stars) + item("<h1>Copper kettle</h1>", 20)).page
    assert page.details == Details(price=Price("20"), rating=Rating(4))
    assert (page.sources["price"], page.sources["rating"]) == ("microdata", "json-ld")
