import pytest

from fetcher.extraction import read_page
from fetcher.extraction.page import MAX_NAME, MAX_SECTIONS, Section

WORDS = "<p>Run <code>pip</code>, <b>then</b>\n wait.</p><ul><li>Done.</li></ul>"


@pytest.fixture
def sections(parser):
    def sections(html):
        page = read_page(
            html.encode(), "https://a.example/", parser=parser, with_sections=True
        ).page
        return {name: part.section for part in page.sections for name in part.names}

    return sections


@pytest.mark.parametrize(
    "html",
    [
        f'<h2 id="x">Install</h2>{WORDS}',
        f'<section id="x"><span id="y"></span><h2>Install<a href="#x">¶</a></h2>{WORDS}</section>',
        f'<h2><span id="x">Install</span></h2><script>no()</script>{WORDS}',
        f'<a name="x"></a><h3>Install</h3>{WORDS}',
        f'<div><h2>Install</h2><a id="x" href="#x"></a></div>{WORDS}',
        f'<h2 id="x">Install</h2><h3>On Linux</h3>{WORDS}',
        f'<dl><dt id="x">Install</dt><dd>{WORDS}</dd></dl>',
        f'<h2>Install</h2><p>Earlier words.</p><div id="x">{WORDS}</div>',
        f'<h2 id="x">Install</h2>{WORDS}<footer>Imprint</footer>',
    ],
)
def test_a_section_is_its_heading_and_the_words_up_to_the_next(sections, html):
    found = sections(f"<h1>Manual</h1><p>Hello.</p>{html}<h2>Use</h2><p>Later words.</p>")
    assert found["x"] == Section("Install", "Run pip, then wait. Done.")


def test_an_empty_section_does_not_borrow_from_the_next(sections):
    assert sections('<h2 id="x">C#</h2><h2>Use</h2><p>Words.</p>')["x"] == Section("C#", None)


def test_sections_are_bounded_and_headings_come_first(sections):
    paragraphs = "".join(f'<p id="p{number}">Word</p>' for number in range(MAX_SECTIONS + 5))
    found = sections(f'{paragraphs}<h2 id="x">Last</h2><p>{"word " * 500}')
    assert len(found) == MAX_SECTIONS
    assert MAX_NAME - 10 < len(found["x"].text) <= MAX_NAME


def test_sections_are_read_only_on_request(read):
    assert read('<h2 id="x">Install</h2>').page.sections is None
