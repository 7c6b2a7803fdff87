import pytest

from tests.support.markup import article, meta

MILL = "The old mill turns again"
SITE = meta("og:site_name", "Riverside Post")


@pytest.mark.parametrize(
    ("html", "source"),
    [
        (meta("twitter:title", "B") + meta("og:title", MILL) + "<title>C</title>", "og:title"),
        (meta("og:title", " ") + meta("twitter:title", MILL) + "<title>C</title>", "twitter:title"),
        (meta("og:title", MILL) + "<title>A mill turns</title><h1>A mill turns</h1>", "og:title"),
        (meta("og:title", "undefined") + f"<title>{MILL}</title>", "html:title"),
        (SITE + meta("og:title", "Riverside Post") + f"<title>{MILL}</title>", "html:title"),
        (f"<title>{MILL}</title>" + article(headline="a watermill"), "html:title"),
        (f"<svg><title>Menu</title></svg>{article(headline=MILL)}", "json-ld"),
        ("<h1>The old <b>m</b>ill<br>turns again<script>x</script></h1>", "html:heading"),
        (f"<title>Old mill turns</title><h1>{MILL}</h1>", "html:heading"),
    ],
)
def test_sources_are_tried_in_order(read, html, source):
    page = read(html).page
    assert (page.title, page.sources["title"]) == (MILL, source)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        (f"{MILL} - Riverside Post", SITE),
        (f"Riverside Post » {MILL}", SITE),
        (f"{MILL} | Local | Valley", ""),
        (f"{MILL} – valley.example", ""),
        (f"{MILL} - Some Paper", f"<h1>{MILL}</h1>"),
        (f"Heritage: {MILL}", f"<h1><span>Old buildings</span> <span>{MILL}</span></h1>"),
        (
            f"{MILL} :: Our long and winding blog",
            f"<h1><a href=/>Our long and winding blog</a></h1><h2>{MILL}</h2>",
        ),
    ],
)
def test_the_site_and_section_are_cut_off(read, title, body):
    assert read(meta("og:title", title) + body).page.title == MILL


@pytest.mark.parametrize(
    "title",
    [
        "Paris - Roubaix",
        "Rust: a first look",
        "Why <script> blocks rendering",
        "<script>alert(1)</script>",
        "Q&A: is x&copy=1 a query?",
        "Riverside Post",
        "می\u200cخواهم 👩\u200d🔧",
    ],
)
def test_other_titles_stay_whole(read, title):
    assert read(SITE + meta("og:title", title)).page.title == title


def test_a_bar_that_the_headline_has_too_stays(read):
    title = "Plots in depth | Axes"
    assert read(meta("og:title", title) + f"<h1>{title}</h1>").page.title == title


def test_a_home_page_keeps_the_name_of_its_site(read):
    html = SITE + "<title>Riverside Post - Local news</title><h1>Local news</h1>"
    assert read(html, "https://valley.example/").page.title == "Riverside Post - Local news"


@pytest.mark.parametrize("written", ["Caf&eacute; &#8211; menu", "CafÃ© â€“ menu"])
def test_text_that_was_escaped_or_encoded_twice_is_repaired(read, written):
    assert read(meta("og:title", written)).page.title == "Café – menu"


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        (f"<span>Heritage</span> {MILL}", MILL),
        (f"<code>Heritage</code>: {MILL}", f"Heritage: {MILL}"),
        (f"Heritage: <em>{MILL}</em>", f"Heritage: {MILL}"),
    ],
)
def test_a_kicker_is_cut_off_but_emphasis_is_not(read, heading, title):
    assert read(meta("og:title", f"Heritage: {MILL}") + f"<h1>{heading}</h1>").page.title == title


@pytest.mark.parametrize("sign", ["¶", "#"])
def test_the_sign_of_a_headings_anchor_is_no_part_of_the_title(read, sign):
    assert read(f"<title>{MILL}</title><h1>{MILL}<a href=#top>{sign}</a></h1>").page.title == MILL


TEXT = meta("og:type", "article")
REWORDED = "Old mill turns after twenty years"


@pytest.mark.parametrize(
    "html",
    [
        TEXT + meta("og:title", REWORDED),
        TEXT + meta("og:title", "The old mill"),
        meta("og:title", "You will not believe this") + article(headline=MILL),
        TEXT + meta("og:title", "You will not believe this") + f"<title>{MILL} | Post</title>",
        meta("og:title", f"🌾 {MILL}"),
    ],
)
def test_an_articles_headline_beats_a_tag_that_rewords_it(read, html):
    page = read(f"{html}<h1>{MILL}</h1>").page
    assert (page.title, page.sources["title"]) == (MILL, "html:heading")


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>{REWORDED}</h1>",
        meta("og:type", "product") + f"<h1>{REWORDED}</h1>",
        TEXT + f"<body class=page-template><h1>{REWORDED}</h1>",
        TEXT + "<h1>Letters from our readers</h1>",
        TEXT + f"<h1>Heritage {MILL}</h1>",
        TEXT + f"<h1><span>Heritage</span><span>{REWORDED}</span></h1>",
    ],
)
def test_a_tag_beats_a_slogan_a_section_and_a_heading_with_a_kicker(read, html):
    assert read(meta("og:title", MILL) + html).page.title == MILL


@pytest.mark.parametrize("title", ["{}：川の新聞", "{}:Notes", "{}﹣Post", "{}ㅣ신문", "{} [Wiki]"])
def test_the_headline_cuts_at_any_scripts_separator(read, title):
    assert read(meta("og:title", title.format(MILL)) + f"<h1>{MILL}</h1>").page.title == MILL


def test_the_name_that_the_host_abbreviates_is_cut_off(read):
    html = meta("og:title", "Gears - Valley Mill Owners Society")
    assert read(html, "https://vmos.example/gears").page.title == "Gears"


@pytest.mark.parametrize("tag", ["", meta("og:title", "The Complete Mill Book")])
def test_a_chapter_is_not_named_after_its_book(read, tag):
    html = "<title>Gears - The Complete Mill Book</title><h1>The Complete Mill Book</h1>"
    assert read(f"{tag}{html}<h2>3.1 Gears</h2>").page.title == "Gears"


def test_of_two_tags_the_one_that_the_title_repeats_wins(read):
    html = meta("og:title", "News of the valley") + meta("og:title", MILL)
    assert read(f"{html}<title>{MILL} - Post</title>").page.title == MILL
