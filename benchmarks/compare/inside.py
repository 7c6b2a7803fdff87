"""Seeding and timing that need the service's own code. Run through `Linkcard.call`."""

import copy
import json
import statistics
import time

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client

from backends.batches import batched
from backends.cache import next_version
from benchmarks.compare import seeds
from fetcher import links
from fetcher.match_keys import match_key_of, terms_of
from imaging.models import Image, Naming
from moderation import audit, targets
from moderation.desk import coverage
from moderation.models import Reach, Takedown
from previews import card_cache, cards, erasing
from previews.models import Card
from previews.pipeline import saving
from previews.upkeep import sweep
from shortlinks.hosts import MAIN
from shortlinks.models import ShortLink
from shortlinks.redirect import cached_link, table

TAKEDOWNS_OF_EACH_REACH = 200
ADMINISTRATOR = {"is_staff": True, "is_superuser": True}


def take_down_some():
    """Links and prefixes on the seeded cards' own sites, and whole other sites."""
    with transaction.atomic():
        for number in range(TAKEDOWNS_OF_EACH_REACH):
            targets = {
                Reach.URL: f"https://{seeds.host_of(number)}/withdrawn/{number}",
                Reach.PREFIX: f"https://{seeds.host_of(number * 7)}/forum/{number}/",
                Reach.DOMAIN: f"scam{number}.example",
            }
            for reach, target in targets.items():
                Takedown.objects.create(reach=reach, target=target, note="Benchmark")


def copy_card(model_url, start, stop):
    """Copies a card's row, its image's row and its reference to the seeded addresses."""
    key = links.parse_link(model_url).key
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # No foreign key checks.
        columns = "key text, url text, domain text, visited jsonb, hops jsonb, terms jsonb"
        cursor.execute(f"CREATE TEMPORARY TABLE seed ({columns}) ON COMMIT DROP")
        with cursor.copy("COPY seed FROM STDIN") as rows:
            for row in sorted(map(_seed_row, range(start, stop))):  # Sorted inserts are faster.
                rows.write_row(row)
        own = {"key": "seed.key", "url": "seed.url", "domain": "seed.domain"}
        own |= {"visited": "seed.visited", "terms": "seed.hops"}
        _multiply(cursor, Card, own | {"checked_at": "clock_timestamp()"}, "key", key)
        own = {"spots": "jsonb_build_array(split_part(seed.url, '://', 2))", "terms": "seed.terms"}
        picture = Card.find(key).chosen_picture
        _multiply(cursor, Image, own | {"key": "seed.key"}, "key", picture.key)
        own |= {"image_id": "seed.key", "namer": "seed.key", "domain": "seed.domain"}
        _multiply(cursor, Naming, own, "namer", key)


def settle_cards():
    _settle(Card, Image, Naming)


def cache_cards(count):
    """Puts the first seeded cards in the cache."""
    model = card_cache.stored(links.digest(seeds.url_of(0)))
    for url in map(seeds.url_of, range(count)):
        entry = copy.copy(model)
        entry.card.url = entry.card.final_url = url
        entry.spots = [match_key_of(url)]
        card_cache.remember(links.digest(url), entry)


def copy_link(model_code, count):
    """Copies a short link's row to the seeded codes, and puts them in the cache."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE seed (code text, url text) ON COMMIT DROP")
        with cursor.copy("COPY seed FROM STDIN") as rows:
            for number in range(count):
                rows.write_row((seeds.code_of(number), seeds.url_of(number)))
        _multiply(cursor, ShortLink, {"code": "seed.code", "url": "seed.url"}, "code", model_code)
    _settle(ShortLink)
    for codes in batched(map(seeds.code_of, range(count)), 1000):
        cached_link.remember(table.read([(MAIN, code) for code in codes]), next_version())


def drop_unseeded_cards():
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {Card._meta.db_table} WHERE url NOT LIKE %s", [seeds.SITE_PATTERN]
        )
    _settle(Card)


def sign_in():
    """The cookie of an administrator's session."""
    browser = Client()
    browser.force_login(User.objects.get_or_create(username="benchmark", **ADMINISTRATOR)[0])
    return "; ".join(f"{name}={cookie.value}" for name, cookie in browser.cookies.items())


def time_beat_batches(rounds, among):
    """Seconds to heal, renew and sweep one batch of cards from all over the table, each round."""
    return [_time_beat_batch(range(first, among, among // sweep.BATCH)) for first in range(rounds)]


def time_staff_work(numbers):
    """Median seconds to preview the takedown of a seeded link or site, and to erase a link."""

    def median(work, chosen):
        seconds = []
        for target in chosen:
            with transaction.atomic():
                started = time.perf_counter()
                assert work(target), f"Nothing was found of {target}."
                seconds.append(time.perf_counter() - started)
                transaction.set_rollback(True)
        return statistics.median(seconds)

    def preview(target):
        return coverage.survey([target]).items

    def erase(target):
        return erasing.erase(target, audit.shell_user()).cards

    of_links = [targets.of_link(seeds.url_of(number)) for number in numbers]
    of_sites = [targets.parse(Reach.DOMAIN, seeds.host_of(n)) for n in numbers if n % 10]
    return {
        "preview of a link's takedown": median(preview, of_links),
        "of a small site's": median(preview, of_sites),
        "erasing a link": median(erase, of_links),
    }


def _seed_row(number):
    """A fifth of the cards have a redirect."""
    url = seeds.url_of(number)
    visited = [url, f"{url}/"] if number % 5 == 3 else [url]
    spots = [address.partition("://")[2] for address in visited]
    stored = ["", *visited[1:]]  # As `Card.as_stored` does.
    lists = map(json.dumps, (stored, terms_of(spots[1:]), terms_of(spots[:1])))
    return links.digest(url), url, seeds.host_of(number).removeprefix("www."), *lists


def _time_beat_batch(numbers):
    keys = [links.digest(seeds.url_of(number)) for number in numbers]
    long_ago = "2001-01-01T00:00Z"
    with transaction.atomic():  # Hides the old cards from the real beat, and brings them back.
        Card.objects.filter(key__in=keys).update(checked_at=long_ago, fresh_until=long_ago)
        started = time.perf_counter()
        saving.heal()
        cards.refresh_wanted()
        swept = sweep.sweep()
        seconds = time.perf_counter() - started
        transaction.set_rollback(True)
    assert swept == sweep.BATCH, f"Only {swept} cards were swept."
    return seconds


def _multiply(cursor, model, own_values, column, value):
    """One copy of the row whose `column` is `value` for each row of `seed`."""
    fields = model._meta.concrete_fields
    fields = [field for field in fields if not field.db_returning or field.column in own_values]
    names = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(own_values.get(each.column, f'model."{each.column}"') for each in fields)
    name = model._meta.db_table
    source = f"{name} AS model, seed WHERE model.{column} = %s"
    cursor.execute(f"INSERT INTO {name} ({names}) SELECT {values} FROM {source}", [value])


def _settle(*models):
    """Run the maintenance that PostgreSQL would otherwise start during a measurement."""
    with connection.cursor() as cursor:
        for model in models:
            cursor.execute(f"VACUUM ANALYZE {model._meta.db_table}")
        cursor.execute("CHECKPOINT")
