"""A card's row is stored compactly, and every row reads the same however it was stored."""

import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.links import parse_link
from previews import packing
from previews.models import Card
from previews.upkeep import search

URL = "https://mill.test/wheel"
VALUES = {
    "address": URL,
    "visited": [URL, "https://mill.test/new-wheel"],
    "content": {"title": "Das Mühlrad\ndreht sich"},
    "picture": {"key": "k"},
    "validators": {"url": URL, "etag": '"1"'},
    "layers": json.dumps({"open_graph": {"og:title": ["Mühlrad"] * 100}}, indent=1),
}
TEXTS = st.text(st.characters(codec="utf-8"))
OBJECTS = st.dictionaries(TEXTS, TEXTS | st.integers(0, 2**53) | st.lists(TEXTS))


def values_of(card):
    return {name: getattr(card, name) for name in VALUES}


@pytest.fixture(params=["compact", "as older releases did"])
def card(db, request):
    card = Card.new(parse_link(URL))
    card.take_lease(address=URL)
    if request.param == "compact":
        card.write(**VALUES)
    else:
        Card.objects.update(**VALUES)
    return Card.find(card.key)


def test_a_row_reads_whole_in_every_way(card):
    rows = Card.objects
    for read in (card, rows.get(), rows.defer("layers").get(), rows.only("key").get()):
        assert values_of(read) == VALUES


@pytest.mark.parametrize("name", packing.EMPTY)
@pytest.mark.parametrize("way", ["write", "save"])
def test_emptying_one_field_keeps_the_others(card, name, way):
    if way == "write":
        card.write(**{name: packing.EMPTY[name]})
    else:
        setattr(card, name, packing.EMPTY[name])
        card.save()
    assert values_of(Card.find(card.key)) == VALUES | {name: packing.EMPTY[name]}


def test_a_written_row_holds_nothing_twice(card):
    card.write(**VALUES)
    stored = Card.objects.values(*VALUES, "packed").get()
    assert len(stored.pop("packed")) < len(VALUES["layers"]) / 5
    assert Card.objects.values_list("url_key", flat=True).get() == ""
    assert Card.objects.get().url_key == card.key
    assert stored == packing.EMPTY | {"address": "", "visited": ["", VALUES["visited"][1]]}


def test_an_emptied_card_keeps_nothing_of_its_page(card):
    card.write(**packing.EMPTY)
    assert Card.objects.values("packed", *packing.EMPTY).get() == packing.EMPTY | {"packed": None}


def test_a_link_is_found_in_all_its_languages(card):
    Card.new(parse_link(URL, "de")).take_lease()
    assert [each.language for each in search.of_link(parse_link(URL))] == ["", "de"]


@given(content=OBJECTS, picture=st.none() | OBJECTS, layers=TEXTS)
def test_what_is_packed_unpacks(content, picture, layers):
    values = {"content": content, "picture": picture, "validators": {"url": URL}, "layers": layers}
    assert packing.unpack(packing.pack(values)) == values


def test_the_vocabulary_that_stored_rows_need_is_unchanged():
    assert hashlib.sha256(packing.VOCABULARY).hexdigest()[:16] == "f8a3f31181c88bb9"


def test_a_value_of_the_first_format_unpacks():
    stored = bytes.fromhex(
        "0128b52ffd201fdd0000885b224d696c6c227d2c6e756c6c5d0a7b7d02003f2358ab22b301"
    )
    assert packing.unpack(stored) == packing.EMPTY | {"content": {"title": "Mill"}, "layers": "{}"}


def test_an_unknown_format_is_named():
    with pytest.raises(ValueError, match="format"):
        packing.unpack(b"\x7f")
