import pytest
from ada_url import URL
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction.addresses import parts_of, web_address
from fetcher.extraction.page import Embed, Feed, ImageCandidate
from fetcher.urls import resolve
from tests.support.markup import article, meta

ORIGIN = "https://valley.example"


def paths(reading):
    return [image.url.removeprefix(ORIGIN) for image in reading.page.images]


def test_three_distinct_images_come_best_first(read):
    html = (
        meta("twitter:image", "/b.png") + meta("og:image", "/a.png") + meta("og:image", "../a.png")
    )
    reading = read(html + article(image=[{"url": "/c.png"}, "/d.png"]))
    assert paths(reading) == ["/a.png", "/b.png", "/c.png"]
    assert reading.page.sources["image"] == "og:image"


def test_a_lone_stated_image_gets_a_spare_from_the_page(read):
    html = meta("og:image", "/a.png") + "<img src=/logo.png><img src=/b.png><img src=/c.png>"
    assert paths(read(html)) == ["/a.png", "/b.png"]


def test_pictures_in_the_content_beat_decoration(read):
    html = """<img src=/t.png width=1 height=1><img src=/logo.png><img src=/drawing.svg>
        <img src="data:image/gif;base64,AA" data-src=/lazy.jpg>
        <img src=/s.jpg srcset="/w,400.jpg 400w, /w,1200.jpg 1200w,/w,4000.jpg 4000w">"""
    assert paths(read(html)) == ["/lazy.jpg", "/w,1200.jpg", "/logo.png"]


def test_structured_properties_belong_to_the_image_before_them(read):
    page = read(meta("og:image", "/a") + meta("og:image", "/b") + meta("og:image:alt", "B")).page
    assert page.images == [
        ImageCandidate(f"{ORIGIN}/a", "og:image"),
        ImageCandidate(f"{ORIGIN}/b", "og:image", "B"),
    ]
    assert page.layers["open_graph"] == {"og:image": ["/a", "/b"], "og:image:alt": [None, "B"]}


def test_addresses_are_relative_to_the_first_base(read):
    html = meta("og:image", "a.png") + "<base href=/files/><base href=/other/>"
    assert paths(read(html)) == ["/files/a.png"]


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "file:///a.png", "https://a:b@c.example/", "//["]
)
def test_only_web_addresses_are_kept(read, address):
    html = f'<link rel="icon canonical" href="{address}">' + meta("twitter:player", address)
    page = read(html + meta("og:image", address)).page
    assert (page.images, page.canonical_url, page.embed) == ([], None, None)
    assert page.icon == f"{ORIGIN}/favicon.ico"


@given(
    st.lists(st.sampled_from(["a.", "xn--a.", "0.", "-.", "."]), max_size=3).map("".join),
    st.sampled_from(["org/", "org", "1/", "0x/", "org:443/"]),
    st.lists(st.sampled_from([*"/.%a?@:#'", "%2e"]), max_size=8).map("".join),
)
def test_the_short_cut_for_standard_addresses_agrees_with_the_parser(labels, top_level, path):
    address = f"https://{labels}{top_level}{path}"
    assert web_address(address, ORIGIN) == resolve(address, ORIGIN)


def test_the_icon_is_the_raster_one_nearest_to_card_size(read):
    html = """<link rel=icon href=/i.svg sizes=192x192><link rel="Shortcut Icon" href=/i.ico>
        <link rel=icon href=/1024.png sizes=1024x1024><link rel=apple-touch-icon href=/touch.png>"""
    assert read(html).page.icon == f"{ORIGIN}/touch.png"


def test_feeds_are_listed_once(read):
    link = "<link rel=alternate type=application/rss+xml href=/rss title=News>"
    assert read(link * 2).page.feeds == [Feed(f"{ORIGIN}/rss", "News", "application/rss+xml")]


@pytest.mark.parametrize(("href", "canonical"), [("/mill", f"{ORIGIN}/mill"), ("/", None)])
def test_the_home_page_is_not_the_canonical_address_of_another(read, href, canonical):
    assert read(f"<link rel=canonical href={href}>").page.canonical_url == canonical


@pytest.mark.parametrize(
    ("player", "embed"),
    [
        ("https://play.example/1", Embed("https://play.example/1", 640, None)),
        ("http://play.example/1", None),
        ("https://127.0.0.1/1", None),
    ],
)
def test_a_player_is_a_public_https_address(read, player, embed):
    html = meta("twitter:player:width", "640") + meta("twitter:player:height", "100%")
    assert read(meta("twitter:player", player) + html).page.embed == embed


@pytest.mark.parametrize(
    ("content", "path"),
    [
        ("0; URL='/new'", "/new"),
        ("0;/new", "/new"),
        (" 1 , url = /new ", "/new"),
        ("10; url=/new", None),
        ("0", None),
        ("0; url=/news/mill", None),
        ("0; url=javascript:go()", None),
    ],
)
def test_only_an_early_refresh_leads_on(read, content, path):
    reading = read(f'<meta http-equiv=Refresh content="{content}">')
    assert reading.refresh_url == (path and ORIGIN + path)


@pytest.mark.parametrize(
    ("target", "follows"), [("/no-js", False), ("https://other.example/", True)]
)
def test_a_refresh_for_browsers_without_scripts_counts_only_if_it_leaves_the_site(
    read, target, follows
):
    reading = read(f'<noscript><meta http-equiv=refresh content="0;url={target}"></noscript>')
    assert reading.refresh_url == (target if follows else None)


@given(st.text("/.a%2e?#:@\\ -", max_size=12).map("/{}".format))
def test_the_short_cuts_for_paths_and_for_the_parts_of_an_address_agree_with_the_parser(reference):
    base = "https://valley.example/news/mill?a=1"
    address = web_address(reference, base)
    assert address == resolve(reference, base)
    if address:
        parsed = URL(address)
        assert parts_of(address) == (parsed.origin, parsed.hostname, parsed.pathname, parsed.search)
