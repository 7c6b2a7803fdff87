"""What happens when the wall clock is wrong, or steps back."""

import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from celery import current_app
from django.utils import timezone

from backends import current
from backends.counters import Limit
from backends.counters.redis import RedisCounters
from backends.process import scheduler
from imaging import images
from imaging.models import Image, Purpose
from linkcard import heartbeat
from linkcard.management.commands.beat import PulsingScheduler
from moderation.models import Account
from shortlinks import links
from shortlinks.redirect import cached_link, lookup, table


@pytest.fixture
def step_clock(monkeypatch):
    real = time.time_ns
    return lambda seconds: monkeypatch.setattr(time, "time_ns", lambda: real() + seconds * 10**9)


@pytest.fixture
def link(transactional_db):
    return links.create(Account.objects.create(name="a"), url="https://a.test/old", code="moved")


def test_an_edit_applies_after_a_step_back(link, step_clock):
    assert lookup.find_blocking(*link.name).target == "https://a.test/old"
    step_clock(-300)
    links.edit(link.pk, {"url": "https://a.test/new"})
    assert lookup.find_blocking(*link.name).target == "https://a.test/new"


def test_a_slow_reader_whose_clock_is_ahead_cannot_cache_an_old_revision(link):
    outdated = table.read([link.name])
    links.edit(link.pk, {"url": "https://a.test/new"})
    cached_link.remember(outdated, read_at=2**60)
    cached_link.remember({link.name: None}, read_at=2**60)
    assert current.cache().get(cached_link.cache_key(link.name)) is None


def test_an_import_outdates_misses_whatever_clock_dated_them(monkeypatch):
    monkeypatch.setattr(cached_link, "_doubt_misses_until", 0)
    cached_link.remember({("", "soon"): None}, read_at=2**60)
    miss = current.cache().get(cached_link.cache_key(("", "soon")))
    assert cached_link.decode(miss)
    cached_link.doubt_unknown_codes()
    assert cached_link.decode(miss) is None


@pytest.mark.parametrize(("ends_in", "is_lost"), [(-1, True), (30, False), (3000, True)])
def test_a_lease_from_the_future_does_not_hold_up_healing(db, ends_in, is_lost):
    image = images.new_record("https://a.test/a.png", Purpose.CARD)
    image.lease, image.leased_until = "token", timezone.now() + timedelta(seconds=ends_in)
    image.save()
    assert bool(list(Image.lost())) == is_lost


def test_a_refresh_renews_an_image_that_is_dated_after_it():
    image = Image(is_stored=True, checked_at=timezone.now() + timedelta(hours=1))
    assert not images.is_due(image)
    assert images.is_due(image, not_before=timezone.now())


def test_a_use_from_the_future_counts_for_one_window(redis_server):
    redis_server.client().zadd("limit:stepped", {"before": (time.time() + 3600) * 1000})
    assert 0 < RedisCounters(redis_server.url).take([Limit("stepped", 1)], "after") <= 60


@pytest.fixture
def run_beat(monkeypatch):
    """Ticks through some seconds of monotonic time, in which the wall clock hardly moves."""
    clock, sent = SimpleNamespace(now=0), []
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(heartbeat, "_last", None)
    beat = PulsingScheduler(current_app, max_interval=1)
    beat.apply_entry = lambda entry, producer: sent.append(entry)

    def run(seconds, *, is_served=True):
        monkeypatch.setattr(heartbeat, "of_others", lambda: {"store": is_served})
        sent.clear()
        for _ in range(seconds):
            beat.tick()
            clock.now += 1
        return [entry for entry in sent if entry.task == "heal"]

    return run


def test_beat_follows_the_monotonic_clock_and_dates_no_task(run_beat):
    heals = run_beat(61)
    assert len(heals) == 12
    assert "expires" not in heals[0].options


def test_beat_piles_up_few_tasks_for_an_absent_worker(run_beat):
    assert len(run_beat(700, is_served=False)) == 2
    assert len(run_beat(1)) == 1
