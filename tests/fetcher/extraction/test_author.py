import pytest

from tests.support.markup import article, json_ld, meta

HEADLINE = "<title>The old mill</title><h1>The old mill</h1>"
ONE, OTHER = "Odile Varnquist", "Tamsin Orrowby"
TWO = f"{ONE}, {OTHER}"
FAR = "<p>Some words about the wheel.</p>" * 30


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
        ("<div class=author><i>Odile</i> <i>Varnquist</i></div>", ONE),
        (f"<div class=author><i>5 May 2021</i> <a>{ONE}</a></div>", ONE),
        (f"<div class=author-box><h3>About the author</h3><b>{ONE}</b></div>", ONE),
        (f"<p>Heritage | By {ONE}</p>", ONE),
        ("<p>Written by: odile</p>", "odile"),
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


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("Varnquist, Odile", ONE),
        ("Odile von der Orrow", "Odile von der Orrow"),
        (f"{ONE}, Associated Press", ONE),
        (f"{ONE}, New York", ONE),
        (f"{ONE} Staff Writer", ONE),
        (f"{ONE} with agencies", ONE),
        (f"Von unserer Korrespondentin {ONE}", ONE),
        (f"Ein Gastbeitrag von {ONE}", ONE),
        (f"Tekst: {ONE} og Tamsin Orrowby", TWO),
        ("Varnquist, Odile; Orrowby, Tamsin", TWO),
        (f"{ONE} BBC News", ONE),
        ("Odile, Hamburg, Germany", "Odile"),
        ("dpa/ov", "dpa, ov"),
        ("Orrowby Design GmbH & Co. KG", None),
    ],
)
def test_a_byline_is_reduced_to_its_names(read, byline, author):
    assert read(HEADLINE + article(author=byline)).page.author == author


@pytest.mark.parametrize(
    ("stated", "author"),
    [
        (meta("author", "Tamsin Orrowby"), ONE),
        (article(author="Odile"), ONE),
        (article(author="Valley Newsroom"), ONE),
        (article(author="Tamsin Orrowby"), "Tamsin Orrowby"),
    ],
)
def test_the_shown_byline_beats_a_default_but_not_the_articles_own_data(read, stated, author):
    assert read(f"{stated}{HEADLINE}<p>By {ONE}</p>").page.author == author


@pytest.mark.parametrize(("shown", "author"), [("", None), ("<p>ovarn</p>", "ovarn")])
def test_a_login_name_counts_only_if_readers_see_it(read, shown, author):
    assert read(article(author="ovarn") + HEADLINE + shown).page.author == author


@pytest.mark.parametrize(("kind", "author"), [("Person", ONE), ("Organization", None)])
def test_a_person_may_be_the_author_of_a_site_with_their_name(read, kind, author):
    html = article(author=ONE, publisher={"@type": kind, "name": ONE})
    assert read(html).page.author == author


@pytest.mark.parametrize(
    "html",
    [
        f"<p><b>Photo</b> by {ONE}</p>",
        f"<blockquote>Turn!<span class=author>{ONE}</span></blockquote>",
        f"{FAR}<p>I read <i>Millstones</i> by {ONE}</p>",
        FAR
        + "".join(f"<div><i class=author>{name} Orrowby</i></div>" for name in ("Al", "Bo", "Cy")),
        f"{FAR}<p>By {ONE}</p><p>By Tamsin Orrowby</p>",
        "<p>05.05.2021 | Politische Bildung</p>",
        "<a href=/authors/>Guidelines for new writers</a>",
        article(headline="The old mill") + article(headline="A teaser", author=ONE),
    ],
)
def test_credits_quotations_and_teasers_name_no_author(read, html):
    assert read(HEADLINE + html).page.author is None


def test_a_labelled_name_under_a_long_text_is_the_author(read):
    assert read(f"{HEADLINE}{FAR * 10}<p>Autorin: {ONE}, Projektleiterin</p>").page.author == ONE


@pytest.mark.parametrize(
    "lead_in",
    [
        "Gespeichert von",
        "Soumis par",
        "Enviado por",
        "Author(s):",
        "Autrice :",
        "Eine Reportage von",
        "Ein Kommentar von",
        "Propos recueillis par",
        "Das Interview führte",
        "Story and photos by",
        "Text und Video:",
        "Text & Rezept:",
        "Von Rechtsanwältin",
    ],
)
def test_lead_ins_of_publishing_systems_and_newspapers_are_known(read, lead_in):
    assert read(f"{HEADLINE}<p>{lead_in} {ONE}</p>").page.author == ONE


@pytest.mark.parametrize(
    "tail",
    [
        ".",
        " Monday, May 5, 2021",
        " May 5th, 2021",
        " vom 5. Mai 2021",
        " Last updated May 5",
        " Publié le 5 mai",
        " unter Mühlen",
        " Health Correspondent",
        " of the Valley Post",
        ", Senior Engineer",
        ", Editor, Harbour Lights",
        " Fotos: Tamsin Orrowby",
        " (Text) und Tamsin Orrowby (Fotos)",
    ],
)
def test_what_follows_a_name_is_cut_off(read, tail):
    assert read(f"{HEADLINE}<p>By {ONE}{tail}</p>").page.author == ONE


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("Odile Freitag 5. Mai 2021", "Odile Freitag"),
        (f"{ONE} in Cairo and Tamsin Orrowby in Rome", TWO),
        (f"{ONE} (Kairo) und Tamsin Orrowby (Rom)", TWO),
        (f"{ONE}, Editor, and Tamsin Orrowby, Reporter", TWO),
        ("Monday, May 5, 2021", None),
        (f"Edited by {ONE}", None),
        ("Gastautor", None),
        ("Uncategorized", None),
        ("ORROW.COM", None),
    ],
)
def test_dates_places_and_placeholders_are_told_from_names(read, byline, author):
    assert read(HEADLINE + article(author=byline)).page.author == author


def test_the_writer_beats_the_account_that_posted_the_text(read):
    assert read(f"{HEADLINE}<p>Submitted by miller</p><p>By {ONE}</p>").page.author == ONE


@pytest.mark.parametrize(
    "html",
    [
        f"<p>By {ONE} and <a>{OTHER}</a></p>",
        f"<p>By <a>{ONE}</a> and {OTHER}</p>",
        f"<div class=authors><a>{ONE},</a> <a>{OTHER}</a></div>",
        f"<ul><li><a rel=author>{ONE}</a> and<li><a rel=author>{OTHER}</a></ul>",
        f"<ul><li><i itemprop=author>{ONE}</i><li><i itemprop=author>{OTHER}</i></ul>",
        f"<div class=authors><i class=name>{ONE}</i><i class=name>{OTHER}</i></div>",
    ],
)
def test_co_authors_are_found_however_markup_parts_them(read, html):
    assert read(HEADLINE + html).page.author == TWO


@pytest.mark.parametrize(
    "html",
    [
        f"<div class=byline><a href=/topics/mills>Water Mills</a> <i class=author>{ONE}</i></div>",
        f"<div class=byline><i>Mühlen</i> <a href=/autor/odile>{ONE}</a></div>",
        f"<a href=/autora/odile>{ONE}</a>",
        f"<i class=autoras>{ONE}</i>",
        f"<div class=author><i>OV</i> <i>{ONE}</i></div>",
        "<p itemprop=author><i itemprop=givenName>Odile</i> <i itemprop=familyName>Varnquist</i>",
        f"<p>Reviewed by <a class=author>{OTHER}</a></p><p><a class=author>{ONE}</a></p>",
        f"{FAR}<div class=author-box><h4>About {ONE}</h4><p>Odile grinds rye.</p></div>",
        f"{FAR}<div class=author-box><h4>Sobre el autor</h4><b>{ONE}</b></div>",
        f"{FAR}<a href=/author/odile>View all posts by {ONE}</a>",
        f"{FAR}<article><h3><a href=/odile>{ONE}</a></h3><i class=author>{ONE}</i></article>",
    ],
)
def test_the_name_is_picked_out_of_a_marked_byline(read, html):
    assert read(HEADLINE + html).page.author == ONE


@pytest.mark.parametrize(
    "html",
    [
        f"<footer>Theme by <a rel=author>{ONE}</a></footer>",
        "<a href=/autoreifen/winter>Winterreifen</a>",
        "<a href=/autoradio/einbau>Einbau</a>",
        "<a href=/authority/planning>Planning</a>",
        "<label class=author>Full Name</label>",
        f"<div class=tweet><i class=author>{ONE}</i></div>",
        f"<a href=/weir><h3>The weir</h3><i class=author>{ONE}</i></a>",
        f"<article><h3><a href=/weir>The weir</a></h3><i class=author>{ONE}</i></article>",
    ],
)
def test_a_mark_that_is_not_this_pages_byline_names_no_author(read, html):
    assert read(HEADLINE + FAR + html).page.author is None


@pytest.mark.parametrize(
    ("html", "author"),
    [
        ("<p>by odile</p>", "odile"),
        ("<p><a href=/u/mill_42>mill_42</a></p>", "mill_42"),
        ("<p><a href=https://social.example/u/mill_42>mill_42</a></p>", None),
        (f"<span class=writer>{ONE}</span>", ONE),
        ("<span class=typewriter>Fresh Flour</span>", None),
        (f"<p>{ONE}, Tamsin J. Orrowby, Bo Quill</p>", f"{ONE}, Tamsin J. Orrowby, Bo Quill"),
        ("<p>Old Wheels, New Gears, Fresh Flour</p>", None),
        (f"<p class=author>Heritage · {ONE}</p>", ONE),
        ("<p class=byline><i>via</i> <a class=u-author>odile</a></p>", "odile"),
        ("<p class=author>red</p>", None),
        ("<p class=author>dpa</p>", "dpa"),
        (meta("author", "MILLSTONE CO."), None),
        (meta("author", "Valley WP") + f"{FAR}<p class=author>{ONE}</p>", ONE),
        (FAR + f"<p>Another story</p><p>By {ONE}</p>" * 3, None),
    ],
)
def test_plain_bylines_are_told_from_their_lookalikes(read, html, author):
    assert read(HEADLINE + html).page.author == author


def test_a_reference_that_repeats_a_name_does_not_hide_the_person(read):
    html = article(author={"@id": "#me", "name": ONE}, publisher={"@id": "#me"})
    html += json_ld({"@id": "#me", "@type": ["Person", "Organization"], "name": ONE})
    assert read(html).page.author == ONE
