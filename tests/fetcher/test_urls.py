import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fetcher import urls


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("Example.org/a", "https://example.org/a"),
        ("  HTTP://Example.ORG:80  ", "http://example.org/"),
        ("\u200bhttps://example.org/a\u00a0\n", "https://example.org/a"),
        ("//example.org/a", "https://example.org/a"),
        ("bücher.example/ü?q=ö", "https://xn--bcher-kva.example/%C3%BC?q=%C3%B6"),
        ("example.org:8080/a", "http://example.org:8080/a"),
        ("example.org:8443/a", "https://example.org:8443/a"),
        ("example.org:80/a", "http://example.org/a"),
        ("example.org/a:b", "https://example.org/a:b"),
        ("192.0.2.1/a", "http://192.0.2.1/a"),
        ("[2001:db8::1]:81", "http://[2001:db8::1]:81/"),
        ("http://2130706433/", "http://127.0.0.1/"),
        ("http://a.test\\@b.test/", "http://a.test/@b.test/"),
    ],
)
def test_typed_addresses_are_read_as_a_browser_reads_them(typed, address):
    assert urls.parse_typed(typed).href == address


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" ", "missing"),
        ("hello", "full host name"),
        ("not a url", "cannot be parsed"),
        ("/a/b", "no host"),
        ("http://", "cannot be parsed"),
        ("http://example.org:99999/", "cannot be parsed"),
        ("https://example.org/\ud800", "cannot be parsed"),
        ("ftp://example.org/", "not ftp:"),
        ("javascript:1", "not javascript:"),
        ("mailto:ann@example.org", "not mailto:"),
        ("tel:5550", "not tel:"),
        ("https://ann:pw@example.org/", "user name or password"),
        ("ann@example.org", "user name or password"),
        ("https://example.org/" + "a" * 8200, "8,192"),
        ("https://" + "a." * 130 + "org/", "host is longer"),
    ],
)
def test_a_refusal_names_its_cause(typed, cause):
    with pytest.raises(urls.InvalidURL, match=cause):
        urls.parse_typed(typed)


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("www.example.co.uk", "example.co.uk"),
        ("www.example.org.", "example.org"),
        ("ann.github.io", "ann.github.io"),
        ("192.0.2.1", "192.0.2.1"),
        ("localhost", "localhost"),
    ],
)
def test_domain_of(host, domain):
    assert urls.domain_of(host) == domain


def test_references_resolve_only_to_web_addresses():
    base = "https://example.org/a/b"
    assert urls.resolve(" ../c?x=%2F#top ", base) == "https://example.org/c?x=%2F"
    assert urls.resolve("data:image/png;base64,AA", base) is None
    assert urls.resolve("", base) is None


@given(st.sampled_from(["", "http://", "https://example.org/"]), st.text())
def test_any_text_is_refused_or_gives_an_ascii_address_that_parses_to_itself(start, text):
    with contextlib.suppress(urls.InvalidURL):
        address = urls.parse_typed(start + text).href
        assert address.isascii()
        assert address.isprintable()
        assert urls.parse(address).href == address


@pytest.mark.parametrize("host", [".", "..", ".a.test", "a..test", "127.0.0.1..", "%2e", "。"])
def test_a_host_with_an_empty_label_is_refused(host):
    with pytest.raises(urls.InvalidURL, match="dot too many"):
        urls.parse(f"http://{host}/")


@settings(max_examples=600)
@given(st.from_regex(urls.STANDARD, fullmatch=True))
def test_the_parser_leaves_a_standard_address_unchanged(address):
    assert urls.parse_typed(address).href == address


@pytest.mark.parametrize(
    "rest",
    [
        "a.test:443/",
        "a.test",
        "A.test/",
        "a.test/x/../y",
        "a.test/%2e/",
        "010.0.0.1/",
        "a.0x1/",
        "a.test/\n",
    ],
)
def test_what_the_parser_would_change_is_not_standard(rest):
    assert not urls.is_standard(f"https://{rest}")
