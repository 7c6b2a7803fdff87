import json
import pickle

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction import checked, read_page, with_oembed
from fetcher.extraction.page import ParsedPage
from tests.support.hostile_pages import BODIES, hostile_page
from tests.support.markup import article, json_ld, meta

URL = "https://valley.example/news/mill"
SENTENCE = (
    "Volunteers fitted a new wheel to the old mill, and it turned for the first time in years."
)

PIECES = st.sampled_from(
    [
        *"<title> </title> <h1> </h1> <p> </p> <div> </div> <b> <br> <svg> </svg> <!-- -->".split(),
        *"<script> </script> <nav> </nav> <table> <td> <time> &amp; &#0; &#xD800; \0 é".split(),
        *("Old mill", " | ", " - ", "By Odile Varnquist", "19 May 2021", SENTENCE, "<img src=a>"),
        *("<p class=author>", "<i itemprop=author>", "<base href=//b>", "<link rel=icon href>"),
        *("<meta property=og:title content='", "'>", "<meta name=description content>"),
    ]
)
KEYS = st.sampled_from(
    "@type @id @graph @value mainEntity headline name url author publisher image description "
    "datePublished inLanguage title html type thumbnail_url width".split()
)
SCALARS = st.sampled_from(
    ["Article", "WebSite", "#a", "photo", "\0", "\ud800", "2021-10-19", 10**30]
)
JSON = st.recursive(
    SCALARS | st.none() | st.booleans() | st.floats() | st.text(max_size=8),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=5),
    max_leaves=12,
)


def assert_travels_unchanged(reading):
    assert msgspec.json.decode(msgspec.json.encode(reading), type=ParsedPage) == reading
    assert pickle.loads(pickle.dumps(reading)) == reading
    assert checked(reading.page) == reading.page


@given(
    st.lists(st.binary(max_size=20) | PIECES.map(str.encode)).map(b"".join), st.text(max_size=12)
)
def test_any_bytes_give_a_sound_reading(body, charset):
    for parser in ("lexbor", "html5lib"):
        assert_travels_unchanged(read_page(body, URL, f"text/html; charset={charset}", parser))


@given(st.lists(PIECES, max_size=25).map("".join))
def test_both_parsers_give_the_same_reading(html):
    body = html.encode()
    assert read_page(body, URL, parser="lexbor") == read_page(body, URL, parser="html5lib")


@given(JSON, st.dictionaries(KEYS, JSON, max_size=6))
def test_json_ld_of_any_shape_gives_a_sound_reading(block, properties):
    assert_travels_unchanged(read_page((json_ld(block) + article(**properties)).encode(), URL))


@given(st.dictionaries(KEYS, JSON, max_size=6))
def test_an_oembed_answer_of_any_shape_gives_a_sound_reading(answer):
    reading = read_page(b"<title>Mill</title>", URL)
    assert_travels_unchanged(with_oembed(reading, json.dumps(answer).encode(), URL, URL))


@pytest.mark.parametrize("name", BODIES)
def test_tags_before_an_absurd_part_still_make_the_card(read, name):
    assert read(hostile_page(name)).page.title == "Kept"


def test_a_cut_is_reported_and_metadata_behind_it_is_kept(read):
    page = read("<div>" * 20_000 + meta("og:title", "Late") + article(author="Odile")).page
    assert (page.title, page.author) == ("Late", "Odile")
    assert "only its start" in page.warnings[0]


def test_tags_behind_a_huge_script_are_found(read):
    script = f"<script>write('<meta>{'x' * 700_000}')</script>"
    assert read(script + meta("og:title", "Late")).page.title == "Late"


def test_a_big_honest_page_is_read_to_its_end():
    rows = "<tr><td class=a><font size=2>1<td><a href=/b>2</a><p>3" * 3_000
    page = read_page(f"<table>{rows}</table><h1>Tides</h1>".encode(), URL).page
    assert page.title == "Tides"


@pytest.mark.parametrize("opening", ["<!-- <nav> -->", "<!-- <script> -->", "<nav>"])
def test_skipping_menus_and_code_never_skips_the_content(read, opening):
    html = f"{opening}<h1>Mill</h1>{' ' * 5000}<nav></nav><script></script>"
    assert read(html).page.title == "Mill"


@pytest.mark.parametrize(
    ("declared", "encoding", "header"),
    [
        ("", "utf-8", ""),
        ("", "utf-16", "text/html; charset=utf-8"),
        ("<meta charset=koi8-r>", "utf-8-sig", ""),
        ("<meta charset=utf-16>", "utf-8", ""),
        ("<meta charset=utf-8>", "cp1251", "text/html; charset=windows-1251"),
        ("<meta charset=koi8-r>", "koi8-r", "text/html; charset=nonsense"),
        ("", "cp1251", ""),
    ],
)
def test_bytes_are_decoded_as_browsers_do(read, declared, encoding, header):
    title = "Старая мельница снова работает"
    body = f"{declared}<title>{title}</title>".encode(encoding)
    assert read(body, content_type=header).page.title == title


def test_a_broken_byte_costs_one_character(read):
    page = read(
        b"<meta charset=utf-8><title>H\xc3\xb6st \xc3</title>"
        b"<meta name=description content='\xff\xc3\xb6'>"
    ).page
    assert (page.title, page.description) == ("Höst \ufffd", "\ufffdö")


@pytest.mark.parametrize(
    "block",
    [
        '//<![CDATA[\n{"@type": "Article", "headline": "Old mill"}\n//]]>',
        '<!-- {"@type": ["Article"], "headline": {"@value": "Old mill"}} -->',
        '{"@type": "Article", "headline": "Old\nmill", "a": [1,],};',
        '{"@type": "WebPage", "mainEntity": {"@type": "Article", "headline": "Old&#32;mill"}}',
    ],
)
def test_wrapped_and_sloppy_json_ld_is_read(read, block):
    assert read(f"<script type='application/ld+json'>{block}</script>").page.title == "Old mill"


def test_the_description_falls_back_to_the_first_paragraph_of_the_content(read):
    other = "We use cookies and similar things to improve this site, and you agree to all of that."
    html = f"<div id=cookie-bar><p>{other}</div><p>Short line<p><a href=/>{other}</a><p>{SENTENCE}"
    assert read(html).page.description == SENTENCE


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<html lang=ZH-hant-tw>", "zh-Hant-TW"),
        (meta("og:locale", "de_AT"), "de-AT"),
        ("<html lang={{x}}>", None),
    ],
)
def test_the_language_is_a_standard_tag(read, html, language):
    assert read(html).page.language == language


def test_layers_keep_repeats_and_order_and_warnings_name_faults(read):
    html = meta("og:title", "B") + meta("og:title", "A") + meta("twitter:card", "summary")
    page = read(f"{html}<title>C</title><link rel=icon href=i.png>{json_ld({'a': 1})}").page
    assert page.layers == {
        "open_graph": {"og:title": ["B", "A"]},
        "twitter": {"twitter:card": ["summary"]},
        "html": {"title": ["C"]},
        "icons": [{"rel": "icon", "href": "i.png"}],
        "feeds": [],
        "json_ld": [{"a": 1}],
        "microdata": {},
        "oembed": None,
    }
    assert "There are several og:title tags, and they differ." in page.warnings


def test_markup_in_values_stays_text(read):
    text = "Use <b>bold</b> & <script>alert(1)</script>"
    page = read(
        meta("og:title", text) + meta("description", text) + meta("og:site_name", "<i>")
    ).page
    assert (page.title, page.description, page.site_name) == (text, text, "<i>")


@pytest.mark.parametrize(
    "late", [meta("author", "Odile Varnquist"), article(author="Odile Varnquist")]
)
def test_metadata_behind_the_main_content_is_read(read, late):
    html = f"<body><main><h1>Mill</h1></main>{'<p>Small print' * 100}{late}"
    assert read(html).page.author == "Odile Varnquist"


@pytest.mark.parametrize("wrapper", ["<footer>{}</footer>", "<ul><li>{}</ul>"])
def test_a_byline_in_a_long_footer_or_list_is_read(read, wrapper):
    links = "<a href=/tag/mills>mills</a>" * 50 + "<a rel=author href=/odile>Odile Varnquist</a>"
    assert read("<h1>Mill</h1>" + wrapper.format(links)).page.author == "Odile Varnquist"
