from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction.dates import read_moment
from tests.support.markup import article, json_ld, meta

HEADLINE = "<title>The old mill</title><h1>The old mill</h1>"


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2021-10-19T08:00:00.123+0200", "2021-10-19T08:00:00+02:00"),
        ("2021-10-19T08:00Z", "2021-10-19T08:00:00+00:00"),
        ("Tue, 19 Oct 2021 08:00:00 -0500", "2021-10-19T08:00:00-05:00"),
        ("Tue Oct 19 08:00:00 EDT 2021", "2021-10-19T08:00:00-04:00"),
        ("Sat, 01/02/2021 - 09:15", "2021-01-02"),
        ("Montag, 01/02/2021", "2021-02-01"),
        ("Wed, 01/02/2021", None),
        ("1400-07-27T08:00:00+03:30", None),
        ("2564-10-19", None),
        ("1634630400", "2021-10-19T08:00:00+00:00"),
        *(
            (text, "2021-10-19")
            for text in (
                "2021-10-19 08:00:00|20211019|October 19th, 2021|19. Oktober 2021|19.10.21|"
                "19 de octubre de 2021|10/19/2021|19/10/2021|2021年10月19日|19 октября 2021"
            ).split("|")
        ),
        *(
            (text, None)
            for text in "5|2021|May 2021|01/02/2021|2021-02-30|0001-01-01|1970-01-01T00:00Z".split(
                "|"
            )
        ),
    ],
)
def test_dates_are_read_as_they_are_written(text, moment):
    assert read_moment(text, day_first=None) == moment


@given(st.text("0123456789-/.:T+Z Mayé年٣", max_size=30), st.sampled_from([True, False, None]))
def test_any_text_gives_a_real_date_or_none(text, day_first):
    moment = read_moment(text, day_first)
    assert moment is None or date.fromisoformat(moment[:10])


@pytest.mark.parametrize(
    ("html", "source"),
    [
        (
            meta("article:published_time", "2021-10-19") + "<p>1 May 2020</p>",
            "article:published_time",
        ),
        (meta("article:published_time", "soon") + article(datePublished="2021-10-19"), "json-ld"),
        (meta("DC.date.issued", "2021-10-19"), "meta:published"),
        ("<p>Updated 2 May 2022</p><p>19 October 2021</p>", "html:dateline"),
        ("<aside><time datetime=2020-01-01></time></aside><time datetime=2021-10-19>", "html:time"),
    ],
)
def test_sources_are_tried_in_order(read, html, source):
    page = read(HEADLINE + html).page
    assert (page.published_at, page.sources["published_at"]) == ("2021-10-19", source)


def test_the_address_may_hold_the_date(read):
    assert (
        read(HEADLINE, "https://valley.example/2021/10/19/mill").page.published_at == "2021-10-19"
    )


@pytest.mark.parametrize(
    ("lang", "day"), [("en-US", "2021-01-02"), ("fr", "2021-02-01"), ("en", None)]
)
def test_only_the_language_settles_an_ambiguous_date(read, lang, day):
    assert read(f"<html lang={lang}>{HEADLINE}<p>01/02/2021</p>").page.published_at == day


def test_the_day_that_the_page_shows_beats_utc_just_past_midnight(read):
    html = meta("article:published_time", "2021-10-20T02:00:00Z") + HEADLINE + "Oct 19, 2021"
    assert read(html).page.published_at == "2021-10-19"


def test_a_date_in_a_sentence_is_not_the_date_of_the_page(read):
    prose = "The wheel stood still after the flood of 3 May 2004, and for many years nobody cared."
    assert read(f"{HEADLINE}<p>{prose} Until now.</p>").page.published_at is None


SET_UP = "2021-10-19T12:00:00+02:00"
WEB_PAGE = json_ld({"@type": "WebPage", "datePublished": SET_UP})
STATED = meta("article:published_time", SET_UP)
UNDATED = [
    WEB_PAGE,
    STATED + json_ld({"@type": "CollectionPage"}),
    STATED + meta("og:type", "product"),
    STATED + "<body class='single single-product'>",
    meta("date", SET_UP) + "<body class='page page-template-default'>",
]


@pytest.mark.parametrize("html", UNDATED)
def test_a_product_or_standing_page_has_a_date_only_if_it_shows_it(read, html):
    assert read(f"{html}{HEADLINE}<p>A review of 2 May 2022</p>").page.published_at is None
    assert read(f"{html}{HEADLINE}<p>19 October 2021</p>").page.published_at == SET_UP


@pytest.mark.parametrize("html", [WEB_PAGE + "<body class=single>", WEB_PAGE + STATED])
def test_a_post_keeps_a_date_that_it_does_not_show(read, html):
    assert read(html + HEADLINE).page.published_at == SET_UP


def test_a_standing_page_is_not_dated_by_its_last_change(read):
    html = meta("article:modified_time", SET_UP) + "<body class=archive>" + HEADLINE
    assert read(html).page.published_at is None


def test_a_deadline_is_neither_date_nor_byline(read):
    page = read(f"{HEADLINE}<p>Offer Expires 19 October 2021</p>").page
    assert (page.published_at, page.author) == (None, None)


def test_a_report_may_open_with_its_date(read):
    prose = "The wheel stood still after the flood, and for many years nobody cared for it at all."
    assert read(f"{HEADLINE}<p>19.10.2021 - {prose}</p>").page.published_at == "2021-10-19"
