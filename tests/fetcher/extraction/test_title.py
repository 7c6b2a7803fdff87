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
