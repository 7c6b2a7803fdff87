"""A change costs a process its own rows, not the table."""

import random

from django.db import connection
from django.test.utils import CaptureQueriesContext

from moderation import blocklist, change_feed
from moderation.accounts import keys
from moderation.blocklist import Block, Blocklist
from moderation.models import Account, ApiKey, Change, Takedown


def test_a_takedown_is_applied_without_reading_the_others(transactional_db):
    blocklist.current()
    Takedown.objects.bulk_create([Takedown(reach="domain", target="unannounced.example")])
    takedown = Takedown.objects.create(reach="domain", target="a.example", category="legal")
    assert blocklist.find(["a.example/"]).category == "legal"
    assert not blocklist.find(["unannounced.example/"])
    takedown.delete()
    assert blocklist.current().is_empty

    change_feed.reload_mirrors()
    assert blocklist.find(["unannounced.example/"])


def test_a_change_that_names_no_row_reloads_the_table(transactional_db):
    reader = change_feed.FeedReader()
    reader.poll()
    Takedown.objects.bulk_create([Takedown(reach="domain", target="a.example")])
    Change.objects.bulk_create(Change(topic=Takedown.topic, subject=s) for s in ("takedown 0", ""))
    reader.poll()
    assert blocklist.find(["a.example/"])


def test_keys_follow_their_rows_and_their_account(transactional_db):
    account = Account.objects.create(name="chat")
    first, second = keys.create(account), keys.create(account)
    assert keys.known_caller(first)
    account.fetches_per_minute = 7
    account.save()
    assert keys.known_caller(second).account.fetches_per_minute == 7

    with CaptureQueriesContext(connection) as queries:
        ApiKey.objects.get(digest=keys.digest(first)).delete()
    assert all("digest" in each["sql"].partition("WHERE")[2] for each in queries[-1:])
    assert (keys.known_caller(first), bool(keys.known_caller(second))) == (None, True)
    account.delete()
    assert keys.known_caller(second) is None


def test_a_change_during_a_reload_is_not_lost(monkeypatch):
    monkeypatch.setattr(change_feed, "_mirrors", [])
    monkeypatch.setitem(change_feed._listeners, "slow", [])
    table = {"a": 1}

    def load():
        read = dict(table)
        table["a"] += 1
        change_feed._notify("slow", {"a"})
        return read

    mirror = change_feed.Mirror("slow", load, lambda copy, names: copy.update(table))
    assert mirror.get() == {"a": 2}


def test_deltas_give_what_a_fresh_load_gives():
    chance, stored, blocks = random.Random(1), {}, Blocklist([])
    paths = ["", "a", "a/", "a/b", "ab", "a?b=1"]
    spots = [f"{host}/{path}" for host in ("x.example", "w.x.example") for path in paths]
    for _ in range(400):
        pk, reach = chance.randrange(5), chance.choice(["url", "prefix", "domain", None])
        spot = chance.choice(spots)
        target = spot.partition("/")[0] if reach == "domain" else f"https://{spot}"
        stored[pk] = [Block(pk, reach, target, "other")] if reach else []
        blocks.replace([pk], stored[pk])
        blocks.note_change()
        fresh = Blocklist(block for found in stored.values() for block in found)
        assert blocks.domains == fresh.domains
        for spot in spots:
            assert set(blocks.matches([spot])) == set(fresh.matches([spot]))
            assert bool(blocks.find([spot])) == any(fresh.matches([spot]))
