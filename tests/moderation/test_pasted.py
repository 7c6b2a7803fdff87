"""The one reader of what staff paste."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher import urls
from moderation.desk import pasted

pytestmark = pytest.mark.django_db

A, B = "https://a.example/x", "https://b.example/y"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{A} is phishing", [A]),
        (f"({A}).", [A]),
        (f"{A}, {B}", [A, B]),
        (f"[{B}]({A})", [A]),
        (f"<{A}|the story>", [A]),
        (f"<{A}.>", [f"{A}."]),
        (f'{A}?q={{"a":1}}', [f'{A}?q={{"a":1}}']),
        (f"{A}。これは詐欺です", [A]),
        ("hxxps://a[.]example/x", [A]),
        ("see 10.0.0.1:8000/a.", ["10.0.0.1:8000/a"]),
        ("mill.app", ["mill.app"]),
    ],
)
def test_links_are_read_as_people_paste_them(text, expected):
    assert pasted.links(text) == expected


def test_what_acts_on_one_link_refuses_two_or_none():
    for text, cause in ((f"{A} {B}", "There are 2 links"), ("it is phishing", "no link")):
        with pytest.raises(urls.InvalidURL, match=cause):
            pasted.target_in("url", text)


def test_a_prefix_keeps_the_end_without_which_it_would_cover_more():
    assert pasted.target_in("prefix", f"{A}/v1.").value == f"{A}/v1."


@given(st.text("ab/.,;:!?()[]{}'*_~=&%|é \"", max_size=12))
def test_any_address_can_be_written_so_that_it_is_read_back(rest):
    address = urls.parse(f"https://a.example/{rest}").href
    assert pasted.links(pasted.literal(address)) == [address]
