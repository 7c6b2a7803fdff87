"""Keeps each account's summaries equal to the sum of its links' tallies.

They are written in the transaction that writes the tallies. They go by the tags that links have at
present, so an edit of the tags, like a deletion, recounts the link.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import compress
from typing import Any

from django.db import connection
from django.db.models import QuerySet, Sum

from backends.db import bulk_insert
from shortlinks.clicks import leaders
from shortlinks.models import Leader, Summary, Tally, split_tags

DETAILS = ("referrer", "country", "device", "browser", "variant")
ALL, TAG = "all", "tag"  # The other dimensions. Only `ALL` has the bots' clicks.
ADVISORY_LOCK = 0x73756D73

# Link id, day, the details, clicks and bots' clicks.
TallyRow = tuple[int, date, str, str, str, str, str, int, int]
# Account id, tags, day, the details, clicks and bots' clicks.
Group = tuple[Any, ...]
Sums = dict[tuple[int, date, str, str], list[int]]  # By account, day, dimension and value.

OWNERS = """
SELECT link.id, link.account_id, link.tag_text
FROM ({rows}) AS batch JOIN shortlinks_shortlink AS link ON link.id = batch.link_id
WHERE link.account_id IS NOT NULL
"""
ADD = """
INSERT INTO shortlinks_summary AS old (account_id, day, dimension, value, clicks, bot_clicks)
SELECT * FROM ({rows}) AS batch WHERE true ORDER BY 1, 2, 3, 4
ON CONFLICT (account_id, day, dimension, value) DO UPDATE SET
    clicks = old.clicks + excluded.clicks, bot_clicks = old.bot_clicks + excluded.bot_clicks
"""


def lock(*, exclusive: bool) -> None:
    """Batches of clicks share this lock and a recount holds it alone, until the transaction ends.

    Otherwise a batch could add to the tags that a link had a moment ago. SQLite has one writer.
    """
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [ADVISORY_LOCK])


def add(rows: Sequence[TallyRow], all_time: Mapping[int, int]) -> Sums:
    """Add rows that have just been added to the tallies, and return their sums.

    `all_time` has their links' totals.
    """
    found = bulk_insert.run(OWNERS, zip(all_time), link_id="bigint")
    owners = {link_id: (account_id, tag_text) for link_id, account_id, tag_text in found}
    alike: defaultdict[tuple[Any, ...], list[TallyRow]] = defaultdict(list)
    for row in rows:
        if owner := owners.get(row[0]):
            alike[owner + row[1:-2]].append(row)
    groups: list[Group] = []
    clicked: leaders.Clicked = defaultdict(set)
    for (account_id, tag_text, day, *details), some in alike.items():
        link_ids, *_, clicks, bot_clicks = zip(*some, strict=True)
        groups.append((account_id, tag_text, day, *details, sum(clicks), sum(bot_clicks)))
        clicked[account_id, day].update(compress(link_ids, clicks))
    _write(sums := sums_of(groups))
    leaders.update(clicked, all_time)  # Second: the summaries' row locks keep other batches out.
    return sums


@contextmanager
def recounting(link_ids: Collection[int]) -> Iterator[None]:
    """Wrap a change to these links' tags, or the removal of tallies. Call it in a transaction."""
    if not link_ids:
        yield
        return
    lock(exclusive=True)
    tallies = Tally.objects.filter(link__in=link_ids)
    before = sums_of(groups_of(tallies))
    yield
    if before:
        after = sums_of(groups_of(tallies))
        _write(_difference(after, before))
        accounts = {account_id for account_id, *_ in before}
        Summary.objects.filter(account__in=accounts, clicks=0, bot_clicks=0).delete()
        gone = set(link_ids) - set(tallies.values_list("link", flat=True).distinct())
        Leader.objects.filter(account__in=accounts, link__in=gone).delete()


def groups_of(tallies: QuerySet[Tally]) -> Iterable[Group]:
    columns = ("link__account", "link__tag_text", "day", *DETAILS)
    return tallies.values_list(*columns).annotate(Sum("clicks"), Sum("bot_clicks"))


def sums_of(groups: Iterable[Group]) -> Sums:
    """The summaries of these groups. An untagged link's clicks have the empty tag."""
    sums: Sums = defaultdict(lambda: [0, 0])
    for account_id, tag_text, day, *details, clicks, bot_clicks in groups:
        total = sums[account_id, day, ALL, ""]
        total[0] += clicks
        total[1] += bot_clicks
        if clicks:
            tags = {tag.casefold(): (TAG, tag) for tag in split_tags(tag_text) or [""]}.values()
            for dimension, value in (*zip(DETAILS, details, strict=True), *tags):
                sums[account_id, day, dimension, value][0] += clicks
    return sums


def _difference(after: Sums, before: Sums) -> Sums:
    changes = {}
    for key in after.keys() | before.keys():
        new, old = after.get(key, [0, 0]), before.get(key, [0, 0])
        if new != old:
            changes[key] = [new[0] - old[0], new[1] - old[1]]
    return changes


def _write(sums: Sums) -> None:
    rows = ((*key, *counts) for key, counts in sums.items())
    text, number = "text", "bigint"
    bulk_insert.run(
        ADD, rows, account=number, day="date", dimension=text, name=text, n=number, bots=number
    )
