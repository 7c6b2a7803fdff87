from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.urls import InvalidURL
from moderation import targets


@pytest.mark.parametrize(
    ("reach", "typed", "value"),
    [
        ("url", " EXAMPLE.org/a?utm_source=x&b=1#top\n", "https://example.org/a?b=1"),
        ("url", "<http://example.org:80/a>", "http://example.org/a"),
        ("url", "hxxps://example[.]org/a", "https://example.org/a"),
        ("prefix", "example.org/shop/*", "https://example.org/shop/"),
        ("prefix", "http://example.org/shop?page=2#x", "http://example.org/shop"),
        ("domain", "*.Example.ORG.", "example.org"),
        ("domain", ".example.org", "example.org"),
        ("domain", "https://*.example.org/*", "example.org"),
        ("domain", "https://news.example.org:8443/a?b", "news.example.org"),
        ("domain", "example.org/login?next=https://other.example", "example.org"),
        ("domain", "https://www.example.org/a", "example.org"),
        ("domain", "www.example.org", "www.example.org"),
        ("domain", "Bücher.example", "xn--bcher-kva.example"),
        ("domain", "someone.github.io", "someone.github.io"),
        ("domain", "2001:DB8::1", "[2001:db8::1]"),
        ("domain", "intranet", "intranet"),
    ],
)
def test_targets_are_read_as_people_type_them(reach, typed, value):
    assert targets.parse(reach, typed) == (reach, value)


@pytest.mark.parametrize(
    ("reach", "typed", "cause"),
    [
        *(("domain", each, "many unrelated") for each in ("com", "*.co.uk", "https://github.io/")),
        ("domain", "a.example,b.example", "one domain"),
        ("domain", "*", "one domain"),
        ("domain", " ", "missing"),
        ("url", "*.example.org", "as a domain"),
        ("prefix", "ftp://example.org/", "Only http"),
    ],
)
def test_a_wrong_target_is_refused_with_its_cause(reach, typed, cause):
    with pytest.raises(InvalidURL, match=cause):
        targets.parse(reach, typed)


@pytest.mark.parametrize("merge", [False, True])
def test_a_prefix_keeps_its_closing_slash(settings, merge):
    settings.LINKCARD_MERGE_SLASHES = merge
    folder, start = (targets.parse("prefix", f"a.example/bad{end}") for end in ("/", ""))
    links = [targets.parse("url", f"a.example/bad{end}") for end in ("/", "/1", "/?p=1", "ger")]
    assert [folder.includes(link) for link in links] == [True, True, True, False]
    assert folder.fingerprint != start.fingerprint


PIECES = st.sampled_from([*"ab./:?*[]%@é<>\0\ud800 ", "http://", "example.org", "[.]", "%2f"])


@given(st.sampled_from(["url", "prefix", "domain"]), st.lists(PIECES, max_size=8).map("".join))
def test_a_target_covers_itself_and_is_read_back_unchanged(reach, typed):
    target = None
    with suppress(InvalidURL):
        target = targets.parse(reach, typed)
    if target:
        assert target.includes(target)
        assert targets.parse(reach, target.value) == target


def test_an_undecodable_byte_does_not_turn_a_link_into_the_home_page():
    target = targets.parse("url", "https://example.org/\udce9")
    assert target.value == "https://example.org/%EF%BF%BD"
