import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction.files import document_title, excerpt
from fetcher.extraction.text import clean_text, repaired
from tests.support.markup import meta

JUNK = [
    "{{ head.shareTitle }}",
    "{{title}} | Harbour Shop",
    "Buy {{ product.name }} at the best price",
    "${pageTitle}",
    "<%= htmlWebpackPlugin.options.title %>",
    "{% block title %}{% endblock %}",
    "<?php echo $title; ?>",
    "%%title%% %%sep%% %%sitename%%",
    "%VITE_APP_TITLE%",
    "__OG_TITLE__",
    "{pageTitle}",
    "[object Object]",
    "undefined",
    "undefined undefined",
    "undefined | Harbour Shop",
    "null",
    "None",
    "NaN",
    "You need to enable JavaScript to run this app.",
    "JavaScript is not available.",
    "We're sorry but tides doesn't work properly without JavaScript enabled. Please enable it.",
    "This site requires JavaScript",
    "Bitte aktivieren Sie JavaScript, um fortzufahren.",
    "Veuillez activer JavaScript pour continuer.",
    "JavaScriptを有効にしてください",
]
REAL = [
    "Why <script> blocks rendering",
    "<p>: The Paragraph element",
    "When to use the <br> element",
    "Vec<T> and Option<u8>",
    "1 < 2 and 3 > 2",
    "How to use {{ page.title }} in Jekyll",
    "undefined - JavaScript | MDN",
    "The null hypothesis",
    "And Then There Were None",
    "50% off, or 20%OFF% for $5",
    "How to enable JavaScript in your browser",
    "JavaScript is required reading",
    "The __init__ method",
]


@pytest.mark.parametrize("junk", JUNK)
def test_junk_gives_way_to_the_next_source(read, junk):
    tags = "".join(meta(name, junk) for name in ("og:title", "og:description", "og:site_name"))
    page = read(f"<title>Tides</title>{tags}{meta('description', 'A month of tides.')}").page
    assert (page.title, page.description, page.site_name) == ("Tides", "A month of tides.", None)


@pytest.mark.parametrize("text", REAL)
def test_a_text_that_only_looks_like_junk_is_kept(text):
    assert repaired(text, 300) == text


@pytest.mark.parametrize(
    ("stated", "shown"),
    [
        ("Boots | undefined", "Boots"),
        ("Boots - {{ site.name }} - Sale", "Boots - Sale"),
        ("<p>Salt.</p><p>Pepper &amp;amp; oil.</p>", "Salt. Pepper & oil."),
        ("&lt;p&gt;Sea &lt;b&gt;salt&lt;/b&gt;&lt;/p&gt;", "Sea salt"),
        ("CO<sub>2</sub> and <i>E. coli</i>", "CO2 and E. coli"),
        ("Open daily<br/>From nine", "Open daily From nine"),
        ('<p class="lead">Cut short <a href="https://exa', "Cut short"),
        ("<!-- wp:paragraph --><style>p{color:red}</style><p>Salt</p>", "Salt"),
        ("<p></p>", None),
        ("Sa\x07lt\u202e\u206a", "Salt"),
    ],
)
def test_what_is_worth_keeping_is_kept(stated, shown):
    assert repaired(stated, 300) == shown


CHARACTERS = ["水", "👨‍👩‍👧", "🇳🇴", "👍🏽", "e\u0301", "1\ufe0f\u20e3", "\u1112\u1161\u11ab", "நி"]


@given(st.lists(st.sampled_from(CHARACTERS), min_size=1, max_size=30), st.integers(1, 40))
def test_a_cut_never_splits_a_character(characters, limit):
    cut = clean_text("".join(characters), limit)
    starts = {"".join(characters[:count]) for count in range(len(characters) + 1)}
    assert len(cut) <= limit
    assert cut.removesuffix("…") in starts


@given(st.lists(st.sampled_from([*JUNK, *REAL, " | ", "<p>", "</p>", "<", "&", "\0"]), max_size=5))
def test_any_mixture_gives_one_clean_line_or_nothing(pieces):
    text = repaired("".join(pieces), 100)
    assert text is None or text == clean_text(text, 100)


@pytest.mark.parametrize(
    "stated",
    ["guide_v7.indd", "Microsoft Word - Guide", "C:\\work\\guide", "Untitled-1", "main.dvi", ""],
)
def test_a_source_files_name_is_no_title(stated):
    assert document_title(stated) is None


@pytest.mark.parametrize("stated", ["A guide to Node.js", "Book of tides", "Report 2.1"])
def test_a_documents_own_title_is_kept(stated):
    assert document_title(stated) == stated


@pytest.mark.parametrize(
    ("start", "content_type", "shown"),
    [
        (b"# Notice\n======\n\nClosed today.\r\n", "text/markdown", "Notice Closed today."),
        ("Brücke".encode("cp1252"), "text/plain; charset=latin1", "Brücke"),
        ("Brücke".encode("utf-16"), "text/plain", "Brücke"),
        (("水" * 2000).encode()[:4096], "text/plain", "水" * 299 + "…"),
        (b"\x7fELF\0\0\0", "text/plain", None),
        (b" \n", "text/plain", None),
    ],
)
def test_the_excerpt_of_a_text_file(start, content_type, shown):
    assert excerpt(start, content_type, "https://example.org/a.txt") == shown
