"""An isolated worker may be compromised, so nothing that it sends is taken on trust."""

import json

import pytest

from fetcher.links import parse_link
from previews import tasks
from previews.models import Card

URL = "http://127.8.0.1:1/"


@pytest.fixture
def leased(transactional_db):
    card = Card.new(parse_link(URL))
    card.take_lease()
    return card


def send(card, report, lease=None):
    ticket = [card.key, card.lease if lease is None else lease, "127.8.0.1"]
    tasks.save_page(json.dumps(report), json.dumps(ticket))
    return Card.objects.get()


def findings(**page):
    return {"findings": {"visited": [URL], "page": page}}


@pytest.mark.parametrize("lease", ["", "0" * 24])
def test_a_report_without_the_lease_changes_nothing(leased, lease):
    assert send(leased, findings(title="Forged"), lease).version == leased.version


def test_a_second_report_cannot_replace_the_first(leased):
    send(leased, findings(title="First"))
    assert send(leased, findings(title="Second")).content["title"] == "First"


@pytest.mark.parametrize(
    "report",
    [
        [],
        {},
        findings(title="x" * 5000),
        {"findings": {"visited": ["javascript:alert(1)"]}},
        {"onward": {"url": "http://user:pw@127.8.0.1/"}},
        {"onward": {"url": URL, "seconds_left": 3600}},
    ],
)
def test_a_malformed_report_gives_a_plain_card(leased, report):
    card = send(leased, report)
    assert (card.status, card.failure, card.lease) == ("plain", "unreadable", "")


def test_values_are_made_plain_again(leased):
    card = send(leased, findings(title="a\x00\x1b b", canonical_url="javascript:alert(1)"))
    assert (card.page.title, card.page.canonical_url) == ("a b", None)
