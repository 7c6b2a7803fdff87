"""No process misses a change, however large transactions are and in whatever order they commit."""

import json
import random
from datetime import timedelta

import pytest
from django.utils import timezone

from moderation import change_feed
from moderation.models import Change

# Runs beside the full size, because SQLite has only one writer at a time.
INTERLEAVING = """
import json, os, psycopg
from moderation import changes

def begin(name, rows, age="0"):
    connection = psycopg.connect(os.environ["DATABASE_URL"])
    connection.execute(
        "INSERT INTO moderation_change (topic, subject, made_at) SELECT 'order', %s || n,"
        " now() - %s::interval FROM generate_series(1, %s::int) AS n", (name, age, rows))
    return connection

heard, follower = [], changes.Follower()
changes.listen("order", heard.extend)
ancient = begin("ancient", 700, age="1 hour")
begin("skipped", 1, age="1 hour").commit()
follower.poll()
large, undone, middle = begin("large", 3000), begin("undone", 600), begin("middle", 600)
for end in (begin("quick", 1).commit, middle.commit, undone.rollback, large.commit, ancient.commit):
    end()
    follower.poll()
follower.poll()
print(json.dumps(heard))
"""


@pytest.fixture
def heard(db, monkeypatch):
    subjects = []
    monkeypatch.setitem(change_feed._listeners, "order", [subjects.extend])
    return subjects


def commit(ids):
    Change.objects.bulk_create(Change(id=each, topic="order", subject=each) for each in ids)


def test_open_transactions_on_postgresql_are_heard_whole_and_once(full_stack):
    written = {"ancient": 700, "large": 3000, "middle": 600, "quick": 1}
    expected = [f"{name}{n + 1}" for name, rows in written.items() for n in range(rows)]
    assert sorted(json.loads(full_stack.python(INTERLEAVING))) == sorted(expected)


@pytest.mark.parametrize("seed", range(5))
def test_any_order_of_commits_is_heard_whole_and_once(heard, seed):
    chance, follower = random.Random(seed), change_feed.FeedReader()
    transactions, taken = [[] for _ in range(8)], 0
    for _ in range(20):
        rows = chance.choice([1, 1, 2, 30, 600])
        chance.choice(transactions).extend(range(taken + 1, taken + rows + 1))
        taken += rows
    for ids in transactions:
        commit(ids)
        follower.poll()
    assert sorted(map(int, heard)) == list(range(1, taken + 1))


def test_a_new_process_hears_a_transaction_that_is_older_than_its_replay(heard):
    commit([1, 2, 5])
    Change.objects.update(made_at=timezone.now() - change_feed.REPLAY - timedelta(minutes=1))
    follower = change_feed.FeedReader()
    follower.poll()
    commit([3, 4])
    follower.poll()
    assert sorted(heard) == ["3", "4"]
