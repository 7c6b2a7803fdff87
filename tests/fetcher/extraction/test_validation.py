import json
import unicodedata

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction import checked, clean_text
from fetcher.extraction.page import Embed, Feed, File, ImageCandidate, Page
from fetcher.extraction.raw_bounds import MAX_BYTES, MAX_DEPTH


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        (" a\0b \n\t\u202ec\ud800\x1b ", "ab c"),
        ("\u200b \u200e\u3164", None),
        ("<b>a</b>", "<b>a</b>"),
        ("one two three four", "one two…"),
        ("一二三四五六七八九十一二三", "一二三四五六七八九十一…"),
    ],
)
def test_text_is_made_plain_and_short(text, cleaned):
    assert clean_text(text, 12) == cleaned


@given(st.text(st.characters() | st.sampled_from(" \u202e\u2066\udc00\x85")), st.integers(0, 40))
def test_clean_text_is_safe_and_stays_as_it_is(text, limit):
    cleaned = clean_text(text, limit) or ""
    assert len(cleaned) <= limit
    assert not {unicodedata.category(character) for character in cleaned} & {"Cc", "Cs"}
    assert not {"\u202e", "\u2066"} & set(cleaned)
    assert (clean_text(cleaned, limit) or "") == cleaned


def test_a_dishonest_page_is_made_harmless():
    script = "javascript:alert(1)"
    page = Page(
        title="a\0\nb",
        published_at="<b>",
        canonical_url=script,
        icon="/relative.ico",
        images=[ImageCandidate(script, "x"), ImageCandidate("HTTP://a.example", "x\0", "\0")],
        embed=Embed("http://a.example/"),
        file=File("\u202ea", 1, "b\0"),
        feeds=[Feed(script)],
        sources={"a\0": "b\0"},
        warnings=["\0"],
        layers={"json_ld": [{"a\0": "b\0\ud800", "c": float("nan"), "d": 10**400}]},
    )
    assert checked(page) == Page(
        title="a b",
        images=[ImageCandidate("http://a.example/", "x")],
        file=File("a", 1, "b"),
        sources={"a": "b"},
        layers={"json_ld": [{"a": "b", "c": None, "d": None}]},
    )


def test_one_huge_layer_leaves_room_for_the_others():
    layers = {"open_graph": {"og:title": ["é" * 900] * 900}, "json_ld": [{"a": "b"}, *range(10**5)]}
    kept = checked(Page(layers=layers)).layers
    assert len(msgspec.json.encode(kept)) <= MAX_BYTES
    assert (kept["open_graph"]["og:title"][0], kept["json_ld"][0]) == ("é" * 900, {"a": "b"})


def test_deep_layers_are_cut():
    deep = json.loads("[" * 500 + "]" * 500)
    assert json.dumps(checked(Page(layers={"json_ld": deep})).layers).count("[") < MAX_DEPTH


def test_brackets_and_quotes_in_text_are_not_taken_for_depth():
    layers = {"json_ld": ['\\"' + "[" * 50, "\\", {"]": "{" * 50, "long": "a" * 5000}]}
    assert checked(Page(layers=layers)).layers == layers


@pytest.mark.parametrize(
    "name", [field.name for field in msgspec.structs.fields(Page) if field.default is None]
)
def test_no_declared_field_lets_control_characters_through(name):
    try:
        page = msgspec.convert({name: "a\0\x1b"}, Page)
    except msgspec.ValidationError:  # It is not text, and so cannot hold any.
        page = Page()
    assert getattr(checked(page), name) in (None, "a")
