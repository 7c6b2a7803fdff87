"""Keeps each account's summaries equal to the sum of its links' tallies, and its daily leaders.

They are written in the transaction that writes the tallies. They go by the tags that links have at
present, so an edit of the tags, like a deletion, recounts the link.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from django.db import connection
from django.db.models import QuerySet, Sum

from backends.db import bulk_insert
from shortlinks.models import Leader, Summary, Tally, split_tags

DETAILS = ("referrer", "country", "device", "browser", "variant")
ALL, TAG = "all", "tag"  # The other dimensions. Only `ALL` has the bots' clicks.
LEADERS = 100
ADVISORY_LOCK = 0x73756D73

# Link id, day, the details, clicks and bots' clicks.
TallyRow = tuple[int, date, str, str, str, str, str, int, int]
# Account id, tags, day, the details, clicks and bots' clicks.
Group = tuple[Any, ...]
Sums = dict[tuple[int, date, str, str], list[int]]  # By account, day, dimension and value.

OWNERS = """
SELECT link.account_id, link.tag_text, (
    SELECT CAST(SUM(clicks) AS bigint) FROM shortlinks_tally AS tally
    WHERE tally.link_id = batch.link_id AND tally.day = batch.day
), batch.place FROM ({rows}) AS batch JOIN shortlinks_shortlink AS link ON link.id = batch.link_id
WHERE link.account_id IS NOT NULL
"""
ADD = """
INSERT INTO shortlinks_summary AS old (account_id, day, dimension, value, clicks, bot_clicks)
SELECT * FROM ({rows}) AS batch WHERE true ORDER BY 1, 2, 3, 4
ON CONFLICT (account_id, day, dimension, value) DO UPDATE SET
    clicks = old.clicks + excluded.clicks, bot_clicks = old.bot_clicks + excluded.bot_clicks
"""
ADD_LEADERS = """
INSERT INTO shortlinks_leader (account_id, day, link_id, clicks) {rows} WHERE true
ON CONFLICT (account_id, day, link_id) DO UPDATE SET clicks = excluded.clicks
"""
DROP_FORMER_LEADERS = f"""
DELETE FROM shortlinks_leader WHERE (account_id, day, link_id) IN (
    SELECT account_id, day, link_id FROM (
        SELECT account_id, day, link_id, ROW_NUMBER() OVER (
            PARTITION BY account_id, day ORDER BY clicks DESC, link_id DESC
        ) AS place FROM shortlinks_leader WHERE (account_id, day) IN ({{rows}})
    ) AS ranked WHERE place > {LEADERS}
)
"""


def lock(*, exclusive: bool) -> None:
    """Batches of clicks share this lock and a recount holds it alone, until the transaction ends.

    Otherwise a batch could add to the tags that a link had a moment ago. SQLite has one writer.
    """
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [ADVISORY_LOCK])


def add(rows: Sequence[TallyRow]) -> None:
    """Add rows that have just been added to the tallies."""
    asked = ((row[0], row[1], place) for place, row in enumerate(rows))
    groups: defaultdict[Group, list[int]] = defaultdict(lambda: [0, 0])
    days: defaultdict[tuple[int, date], set[tuple[int, int]]] = defaultdict(set)
    owners = _run(OWNERS, asked, link_id="bigint", day="date", place="integer")
    for account_id, tag_text, clicks_that_day, place in owners:
        row = rows[place]
        counts = groups[(account_id, tag_text, *row[1:-2])]
        counts[0] += row[-2]
        counts[1] += row[-1]
        if row[-2]:
            days[account_id, row[1]].add((clicks_that_day, row[0]))
    _write(sums_of((*group, *counts) for group, counts in groups.items()))
    _update_leaders(days)  # Second, so that the summaries' row locks keep other batches out.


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
            tags = [(TAG, tag) for tag in split_tags(tag_text) or [""]]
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
    _run(ADD, rows, account=number, day="date", dimension=text, name=text, n=number, bots=number)


def _update_leaders(days: dict[tuple[int, date], set[tuple[int, int]]]) -> None:
    """A day's counts only grow, so its leaders are among the former ones and the batch's best."""
    rows = (
        (*day, link_id, clicks)
        for day, links in days.items()
        for clicks, link_id in heapq.nlargest(LEADERS, links)
    )
    _run(ADD_LEADERS, rows, account_id="bigint", day="date", link_id="bigint", clicks="bigint")
    _run(DROP_FORMER_LEADERS, days, account_id="bigint", day="date")


def _run(sql: str, rows: Iterable[Sequence[Any]], **types: str) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql.format(rows=bulk_insert.select(**types)), [bulk_insert.parameter(rows)])
        return list(cursor.fetchall()) if cursor.description else []
