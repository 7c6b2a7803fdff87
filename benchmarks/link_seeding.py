"""Seeds links and clicks with the service's own code, in a process of the service."""

import json
import random
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from backends.batches import batched
from backends.cache import next_version
from benchmarks.compare import seeds
from moderation.models import Account
from shortlinks.clicks import ledger
from shortlinks.hosts import MAIN
from shortlinks.models import search
from shortlinks.redirect import cached_link, table

RULES = [
    {"if": {"device": ["ios"]}, "url": "https://apps.example/ios"},
    {"if": {"country": ["DE", "AT", "CH"], "language": ["de"]}, "url": "https://paper.example/de"},
    {"if": {"country": ["NZ"], "language": ["en"]}, "url": "https://paper.example/for-new-zealand"},
]
POPULAR = 200  # Links that are clicked every day. Each of the others is clicked once.
COUNTRIES = [a + b for a in "ABCDE" for b in "ABCDEFGHIJ"]
VISITORS = [("ios", "safari"), ("android", "chrome"), ("desktop", "chrome"), ("desktop", "firefox")]

ADD_LINKS = """
INSERT INTO shortlinks_shortlink (
    account_id, domain, code, url, title, tag_text, forward_query, pinned, created_at, active_at,
    revision, imported_from, imported_clicks, imported_bot_clicks, card_title, card_description,
    card_image_url, card_image_failure, awaited_image, rules
) SELECT %s, '', %s || lpad(n::text, 6, '0'), 'https://www.paper.example/news/' || n, '',
    '|campaign ' || mod(n, 50) || '|', false, true, now(), now(), 1, '', 0, 0, '', '', '', '', '',
    %s
FROM generate_series(%s::int, %s::int - 1) AS n RETURNING id
"""


def copy_with_rules(count):
    """Adds links with rules under the seeded codes with an "r" before them, and caches them."""
    _add_links("benchmark", "rb", RULES, 0, count)
    settle()
    for numbers in batched(range(count), 1000):
        names = [(MAIN, f"r{seeds.code_of(number)}") for number in numbers]
        cached_link.remember(table.read(names), next_version())


def add_clicked_links(start, stop):
    """Adds links, and records their clicks as a flush does. Returns how many clicks."""
    search.INDEX.drop()  # It would take most of the time, and statistics do not use it.
    chance, today = random.Random(start), timezone.now().date()

    def click(link_id, days_ago, times=1):
        details = f"site{chance.randrange(100)}.example", chance.choice(COUNTRIES)
        return (
            link_id,
            today - timedelta(days_ago),
            *details,
            *chance.choice(VISITORS),
            "",
            times,
            0,
        )

    ids = _add_links("statistics", "sb", [], start, stop)
    popular = ids[: 0 if start else POPULAR]
    rows = [click(pk, ago, chance.randrange(2, 500)) for pk in popular for ago in range(30)]
    rows += [click(pk, pk // 2500 % 30) for pk in ids[len(popular) :]]
    for batch in batched(rows, 20_000):
        with transaction.atomic():
            ledger.add(batch, timezone.now())
    return sum(row[-2] for row in rows)


def settle():
    """Run the maintenance that PostgreSQL would otherwise start during a measurement."""
    with connection.cursor() as cursor:
        for name in ("shortlink", "total", "tally", "summary", "leader"):
            cursor.execute(f"VACUUM ANALYZE shortlinks_{name}")
        cursor.execute("CHECKPOINT")


def _add_links(account, prefix, rules, start, stop):
    account_id = Account.objects.get(name=account).pk
    with connection.cursor() as cursor:
        cursor.execute(ADD_LINKS, [account_id, prefix, json.dumps(rules), start, stop])
        return [pk for (pk,) in cursor.fetchall()]
