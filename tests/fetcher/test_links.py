import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.links import parse_link, primary_language


def test_spellings_share_a_key_and_keep_their_own_order_on_the_wire():
    link = parse_link("HTTPS://Example.org:443?z=%2f&utm_source=a&a=2&a=1&FBCLID=x#top")
    assert link.url == "https://example.org/?a=2&a=1&z=%2f"
    assert link.address == "https://example.org/?z=%2f&a=2&a=1"
    assert link.key == parse_link("example.org/?a=2&a=1&z=%2f").key


@pytest.mark.parametrize("other", ["/a/", "/A", "/a?ref=1", "/a?id=1"])
def test_what_may_choose_the_content_stays_in_the_key(other):
    assert parse_link(f"example.org{other}").key != parse_link("example.org/a").key


def test_a_setting_merges_closing_slashes(settings):
    settings.LINKCARD_MERGE_SLASHES = True
    link = parse_link("example.org/a/?b")
    assert (link.url, link.address) == ("https://example.org/a?b", "https://example.org/a/?b")
    assert parse_link("example.org").url == "https://example.org/"


def test_languages_have_keys_of_their_own():
    plain, german = parse_link("example.org"), parse_link("example.org", "de")
    assert plain.key != german.key
    assert plain.url_key == german.url_key == plain.key


@pytest.mark.parametrize("tag", ["de", "DE-at", " de_AT ", "de-CH,de;q=0.9,en;q=0.8"])
def test_the_primary_language(tag):
    assert primary_language(tag) == "de"


@pytest.mark.parametrize("tag", ["german", "d", "de\r\nX: 1", "*", "dé"])
def test_what_is_no_language_tag_is_refused(tag):
    with pytest.raises(ValueError, match="language tag"):
        primary_language(tag)


@given(st.text("ab=&?#%/ é+utm_", max_size=40))
def test_the_standard_form_and_the_wire_form_both_lead_to_the_same_key(rest):
    link = parse_link(f"https://example.org/{rest}")
    assert parse_link(link.url).url == parse_link(link.address).url == link.url
