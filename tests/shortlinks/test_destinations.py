import pytest
from ada_url import URL
from hypothesis import given
from hypothesis import strategies as st

from fetcher.urls import InvalidURL, parse_typed
from shortlinks import destinations

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org",
        "HTTPS://Example.org:443/a/../b//c/",
        "https://example.org/100%/%c3%a9%2F?q=a+b%20c&&x='\"<>|^`{}&utm_source=x#a#b",
        "http://[2001:db8::1]:8080/?",
    ],
)
def test_a_sound_target_is_kept_byte_for_byte(url):
    assert destinations.clean(url) == url


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (" example.org/a b\n", "https://example.org/a%20b"),
        ("example.org:8080", "http://example.org:8080"),
        ("https://münchen.example/ü%C3%BC#ö", "https://xn--mnchen-3ya.example/%C3%BC%C3%BC#%C3%B6"),
        ("http://a.test\\@b.test/", "http://a.test/@b.test/"),
        ("http:\\\\0x7f.8.0.1?a", "http://127.8.0.1?a"),
        ("https://\u212ailn.test/", "https://kiln.test/"),
    ],
)
def test_what_clients_could_read_in_two_ways_is_spelt_plainly(typed, kept):
    assert destinations.clean(typed) == kept


@given(st.sampled_from(["http://", "https:", "//", ""]), st.text("a.b/\\?#@:%8ü ", max_size=14))
def test_a_target_is_a_plain_header_and_leads_where_the_typed_url_does(start, rest):
    try:
        target = destinations.clean(start + rest)
    except InvalidURL:
        return
    assert all("!" <= character <= "~" for character in target)
    assert URL(target).href == parse_typed(start + rest).href
    assert destinations.clean(target) == target


@pytest.mark.parametrize(
    ("target", "query", "joined"),
    [
        ("https://a.test", b"b=%2f+", "https://a.test?b=%2f+"),
        ("https://a.test/?a#c?d", b"b", "https://a.test/?a&b#c?d"),
        ("https://a.test/#c?d", b"b", "https://a.test/?b#c?d"),
        ("https://a.test/?", b"\xc3\xbc\r\n#", "https://a.test/?%C3%BC%0D%0A%23"),
    ],
)
def test_a_visitors_query_joins_before_the_fragment(target, query, joined):
    assert destinations.with_query(target, query) == joined
