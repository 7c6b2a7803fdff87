"""The index finds exactly the cards and images that a takedown would cover."""

import itertools

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from backends.db.term_index import UNFILLED, unfilled
from fetcher.links import parse_link
from imaging import images, references
from imaging.models import Image, Purpose
from moderation import targets
from previews import erasing
from previews.models import CARD_INDEX, Card
from previews.upkeep import search, terms
from tests.support.sites import image, page, redirect

ADDRESSES = [
    "https://mill.example/a",
    "http://mill.example./a?utm_source=x",
    "https://mill.example/%61",
    "https://blog.mill.example/a/b",
    "https://mill.example:8443/café?b=1&a=2",
    "https://youtu.be/dQw4w9WgXcQ",
    "https://www.youtube.com/watch?v=dQw4w9WgXcQ",
    "https://files.s3.amazonaws.com/a",
]
TARGETS = [
    *(targets.parse(reach, address) for address in ADDRESSES for reach in ("url", "prefix")),
    *(targets.parse("domain", host) for host in ("mill.example", "blog.mill.example", "youtu.be")),
    targets.parse("domain", "amazonaws.com"),
]


@pytest.fixture
def stored(db):
    """Each address as a card, as an image, and as the middle and the end of others' redirects."""
    routes = [[address] for address in ADDRESSES]
    for n, pair in enumerate(itertools.pairwise(ADDRESSES)):
        routes.append([f"https://short.example/{n}", *pair])
    for route in routes:
        card = Card.new(parse_link(route[0]))
        card.visited = [parse_link(address).address for address in route]
        card.terms = card.terms_with(card.visited)
        card.save()
        images.new_record(card.visited[-1], Purpose.CARD).save()


def assert_finds_what_is_covered():
    for target in TARGETS:
        for model, found in (
            (Card, search.within(target)),
            (Image, references.images_within([target])),
        ):
            covered = sorted(row.key for row in model.objects.all() if target.covers(row.spots))
            assert sorted(row.key for row in found) == covered, (model, target)


def test_every_spelling_and_hop_is_found(stored):
    assert_finds_what_is_covered()
    assert Card.find(parse_link(ADDRESSES[0]).key).terms == []


def test_rows_without_terms_are_found_before_and_after_they_are_filled_in(stored):
    for model in (Card, Image):
        model.objects.update(terms=unfilled())
    assert_finds_what_is_covered()
    assert terms.fill()
    assert not terms.fill()
    assert not CARD_INDEX.keys([UNFILLED])
    assert_finds_what_is_covered()


def test_erasing_a_link_scans_no_table_that_grows_with_the_cards(stored):
    with CaptureQueriesContext(connection) as captured:
        assert len(erasing.find(TARGETS[0]).cards) == 6
    for query in captured:
        plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall()
        assert not [s for *_, s in plan if s.startswith(("SCAN previews_card", "SCAN imaging"))]


def test_a_fetch_indexes_its_redirects_and_its_image(stack, make_site):
    old, new = make_site(), make_site()
    old.routes["/"] = redirect(new.url())
    new.routes |= {"/": page("Moved", "/a"), "/a": image()}
    stack.card(old.url())
    printed = stack.python(f"""
from imaging import references
from moderation import targets
from previews.upkeep import search, terms
site = targets.parse("domain", {new.address!r})
print(terms.fill(), [card.url for card in search.within(site)])
print(len([*references.images_within([targets.of_link({new.url("/a")!r})])]))
print(len([*references.references_within([targets.of_link({old.url()!r})])]))
""")
    assert printed.split() == ["0", f"['{old.url()}']", "1", "1"]
