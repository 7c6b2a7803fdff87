import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction import read_page
from fetcher.extraction.page import Details, Label, Media, Page, Price, Rating
from tests.support.markup import article, json_ld, meta

CLIP = "https://cdn.example/mill.mp4"


def thing(kind, **properties):
    return "<title>Kettle</title>" + json_ld({"@type": kind, "name": "Kettle", **properties})


def offer(price, stock="InStock", **properties):
    availability = f"https://schema.org/{stock}"
    return {"price": price, "priceCurrency": "EUR", "availability": availability, **properties}


def labelled(*pairs):
    return "".join(
        meta(f"twitter:label{number}", label) + meta(f"twitter:data{number}", value)
        for number, (label, value) in enumerate(pairs, 1)
    )


def test_a_product_states_its_price_stock_and_rating(read):
    rating = {"ratingValue": "4,6", "reviewCount": "1,204"}
    page = read(thing("Product", offers=offer("1.299,00 €"), aggregateRating=rating)).page
    assert page.details == Details(
        price=Price("1299.00", "EUR"), availability="in_stock", rating=Rating(4.6, 5, 1204)
    )
    assert {page.sources[name] for name in ("type", "price", "availability", "rating")} == {
        "json-ld"
    }


@pytest.mark.parametrize(
    ("offers", "amount"),
    [
        ([offer(30), offer(19.9), offer(5, "OutOfStock")], "19.90"),
        ([offer(30), offer(2, priceCurrency="GBP")], "30"),
        ([offer(10), offer(30, url="/kettle?variant=2")], "30"),
        ({"@type": "AggregateOffer", "lowPrice": "12.50", "highPrice": "40"}, "12.50"),
        ({"priceSpecification": [{"price": 9, "priceType": "ListPrice"}, {"price": 7}]}, "7"),
        (offer(1.299), "1.30"),
        (offer("0.00"), None),
        (offer(True), None),
    ],
)
def test_the_price_is_the_lowest_that_can_be_paid(read, offers, amount):
    page = read(thing("Product", offers=offers), "https://shop.example/kettle?variant=2").page
    assert (page.details.price and page.details.price.amount) == amount


def test_product_tags_state_price_and_stock(read):
    tags = {"price:amount": "19,90", "price:currency": "EUR", "availability": "pre-order"}
    page = read("".join(meta(f"product:{name}", value) for name, value in tags.items())).page
    assert page.details == Details(price=Price("19.90", "EUR"), availability="preorder")
    assert (page.type, page.sources["price"]) == ("product", "product:price:amount")


@pytest.mark.parametrize(("shown", "amount"), [("23,80 €", "23.80"), ("20 €", "20"), ("", "20")])
def test_of_two_stated_prices_the_shown_one_wins(read, shown, amount):
    html = thing("Product", offers=offer(20)) + meta("product:price:amount", "23.80")
    assert read(f"{html}<p>{shown}").page.details.price.amount == amount


def test_a_magento_shop_has_the_price_with_tax(read):
    shown = '<span data-price-type="finalPrice">23,80 €</span>'
    page = read(meta("product:price:amount", "20.0000") + shown).page
    assert page.details.price == Price("23.80", "EUR")


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"ratingValue": 8.666, "bestRating": "10"}, Rating(8.67, 10)),
        ({"ratingValue": "9/10", "ratingCount": 3, "reviewCount": 1}, Rating(9, 10, 3)),
        ({"ratingValue": 5, "ratingCount": 0}, None),
        ({"ratingValue": 0}, None),
        ({"ratingValue": 87}, None),
    ],
)
def test_a_rating_needs_votes_and_a_scale_that_holds_it(read, stated, expected):
    assert read(thing("Recipe", aggregateRating=stated)).page.details.rating == expected


@pytest.mark.parametrize(
    ("html", "seconds"),
    [
        (thing("Recipe", totalTime="PT1H30M", prepTime="PT5M"), 5400),
        (thing("Recipe", totalTime="PT0M", prepTime="10 mins", cookTime="PT20M"), 1800),
        (thing("Recipe", video={"@type": "VideoObject", "duration": "PT2M"}), None),
        (thing("VideoObject", duration="PT4M13S"), 253),
        (thing("PodcastEpisode", associatedMedia={"duration": "1:00:00"}), 3600),
        (meta("og:type", "music.song") + meta("music:duration", "200"), 200),
    ],
)
def test_duration(read, html, seconds):
    assert read(html).page.details.duration == seconds


def test_an_event_keeps_its_own_time(read):
    places = [
        {"@type": "VirtualLocation", "url": CLIP},
        {"@type": "Place", "name": "Mill &amp; Co"},
    ]
    times = {"startDate": "2027-05-01T19:30-04:00", "endDate": "2027-05-01T22:00"}
    assert read(
        thing("MusicEvent", location=places, offers=offer(0), **times)
    ).page.details == Details(
        starts_at="2027-05-01T19:30:00-04:00",
        ends_at="2027-05-01T22:00:00",
        place="Mill & Co",
        price=Price("0", "EUR"),
        availability="in_stock",
    )


def test_a_job_has_its_town(read):
    page = read(thing("JobPosting", jobLocation={"address": {"addressLocality": "Leeds"}})).page
    assert (page.type, page.details) == ("job", Details(place="Leeds"))


@pytest.mark.parametrize(
    "html",
    [
        thing("DiscussionForumPosting", commentCount=12),
        thing(
            "DiscussionForumPosting",
            interactionStatistic=[
                {"interactionType": "https://schema.org/LikeAction", "userInteractionCount": 3},
                {"interactionType": {"@type": "ReplyAction"}, "userInteractionCount": 12},
            ],
        ),
        '<div itemscope itemtype="//schema.org/Question"><b itemprop="answerCount">12</b></div>',
        '<body id="phpbb"><div class="pagination">13 Beiträge <a>1</a> <a>2</a></div>',
    ],
)
def test_a_thread_counts_its_replies(read, html):
    page = read(html, "https://valley.example/topic/41").page
    assert (page.type, page.details.replies) == ("discussion", 12)


def test_labels_are_the_pairs_that_no_other_field_holds(read):
    held = [("Verfasst von", "Ada Byron"), ("Est. reading time", "4 minutes"), ("Prix", "20,00 €")]
    own = [("State", "Merged"), ("Thread", "3 min"), ("Left", "20"), ("Size", "L"), ("Fit", "Slim")]
    html = thing("Product", offers=offer(20)) + meta("author", "Ada Byron") + labelled(*held, *own)
    page = read(html).page
    assert page.labels == [Label(*pair) for pair in own[:4]]
    assert page.details.reading_minutes == 4


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (meta("rating", " Adult"), True),
        (meta("RATING", "RTA-5042-1996-1400-1577-RTA"), True),
        (meta("og:restrictions:age", "18+"), True),
        (thing("VideoObject", isFamilyFriendly=False), True),
        (meta("og:restrictions:age", "21+") + meta("og:restrictions:content", "alcohol"), False),
        (meta("rating", "general") + "<title>Adult education</title>", False),
    ],
)
def test_a_page_is_sensitive_if_it_says_so(read, html, expected):
    page = read(html).page
    assert page.sensitive is ("sensitive" in page.sources) is expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            meta("og:video", "https://cdn.example/player")
            + meta("og:video:type", "text/html")
            + meta("og:video:width", "100")
            + meta("og:video", "http://cdn.example/mill.mp4")
            + meta("og:video:secure_url", CLIP)
            + meta("og:video:width", "640"),
            Media(CLIP, "video/mp4", 640),
        ),
        (meta("og:audio", "/a.mp3"), Media("https://valley.example/a.mp3", "audio/mpeg")),
        (thing("VideoObject", contentUrl=CLIP), Media(CLIP, "video/mp4")),
        (thing("VideoObject") + f'<video><source src="{CLIP}"></video>', Media(CLIP, "video/mp4")),
        (f'{article()}<video src="{CLIP}"></video>', None),
        (meta("og:video", "http://cdn.example/mill.mp4"), None),
        (meta("og:video", "https://router.local/mill.mp4"), None),
        (meta("og:video", "javascript:a.mp4"), None),
    ],
)
def test_media_is_an_https_file_that_the_page_offers(read, html, expected):
    assert read(html).page.media == expected


KEYS = """@id @type @value name url offers price priceCurrency priceSpecification availability
hasVariant aggregateRating ratingValue bestRating ratingCount totalTime duration startDate endDate
location address commentCount interactionStatistic interactionType contentUrl width"""
PROPERTIES = st.sampled_from(KEYS.split())
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text("0123456789-:.TPM\0<", max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(PROPERTIES, inner, max_size=5),
    max_leaves=8,
)


@given(
    st.sampled_from(["Product", "Recipe", "Event", "VideoObject", "Question"]),
    st.dictionaries(PROPERTIES, VALUES),
)
def test_any_structured_data_gives_a_page_within_bounds(kind, properties):
    html = thing(kind, **properties | {"@type": kind, "name": "Kettle"})
    page = read_page(html.encode(), "https://valley.example/kettle").page
    assert page.type is not None
    assert msgspec.json.decode(msgspec.json.encode(page), type=Page).details == page.details
