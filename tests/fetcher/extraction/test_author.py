import pytest

from tests.support.markup import article, json_ld, meta

HEADLINE = "<title>The old mill</title><h1>The old mill</h1>"
ONE, TWO = "Odile Varnquist", "Odile Varnquist, Tamsin Orrowby"


@pytest.mark.parametrize(
    ("html", "author"),
    [
        (article(author=[{"name": ONE}, "Tamsin Orrowby"]) + meta("author", "Other Name"), TWO),
        (json_ld([{"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": ONE}]), ONE),
        (
            meta("citation_author", "Varnquist, Odile")
            + meta("citation_author", "Orrowby, Tamsin"),
            TWO,
        ),
        (meta("author", "By Odile Varnquist and Tamsin Orrowby"), TWO),
        (meta("author", "Odile Varnquist, Senior Editor"), ONE),
        (meta("author", "Ada van der Meer"), "Ada van der Meer"),
        (meta("author", "The Harbour Trust"), "The Harbour Trust"),
        (meta("author", "山田太郎"), "山田太郎"),
        (meta("dc.creator", ONE), ONE),
        (f"<p itemprop=author><i>Our reporter</i> <b itemprop=name>{ONE}</b></p>", ONE),
        (f"<p>By <a>{ONE}</a> and <a>Tamsin Orrowby</a> <time>5 May 2021</time></p>", TWO),
        (f"<p>Von {ONE} am 5. Mai 2021</p>", ONE),
        (f"<p>05.05.2021 | {ONE}</p>", ONE),
        ("<div class=post-author>Posted on May 5, 2021 by odile</div>", "odile"),
        ("<a rel=author href=/people/odile>odile</a>", "odile"),
    ],
)
def test_names_are_found(read, html, author):
    assert read(HEADLINE + html).page.author == author


@pytest.mark.parametrize(
    "html",
    [
        meta("og:site_name", "Riverside Post") + meta("author", "Riverside Post"),
        meta("article:author", "https://social.example/odile"),
        meta("author", "admin"),
        meta("author", "odile@valley.example"),
        f"<ol class=comment-list><li><b class=author>{ONE}</b></ol>",
        f"<aside><a rel=author>{ONE}</a></aside>",
        f"<span class=photo-author>{ONE}</span>",
        "<p class=authorized-dealer>Authorized Dealer</p>",
        meta("og:type", "product") + f"<div class=review><b class=author>{ONE}</b></div>",
        "<p>By the end of the year it will turn.</p>",
    ],
)
def test_empty_beats_wrong(read, html):
    assert read(HEADLINE + html).page.author is None


def test_a_home_page_does_not_borrow_the_byline_of_a_teaser(read):
    assert read(f"{HEADLINE}<p>By {ONE}</p>", "https://valley.example/").page.author is None
