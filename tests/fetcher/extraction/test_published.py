from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction.dates import read_moment
from tests.support.markup import article, meta

HEADLINE = "<title>The old mill</title><h1>The old mill</h1>"


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2021-10-19T08:00:00.123+0200", "2021-10-19T08:00:00+02:00"),
        ("2021-10-19T08:00Z", "2021-10-19T08:00:00+00:00"),
        ("Tue, 19 Oct 2021 08:00:00 -0500", "2021-10-19T08:00:00-05:00"),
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
