"""Keeps each account's most clicked links of each day, from which its top links are found."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from backends.db import bulk_insert

LEADERS = 100

Clicked = dict[tuple[int, date], set[int]]  # Link ids, by account and day.
Rank = tuple[int, int]  # Clicks, and then the link's id. The greater leads.

# Days are passed with their place in a list, because SQLite would return a date as text.
DAY_COLUMNS = {"account_id": "bigint", "day": "date", "place": "integer"}
RANKED = """
SELECT leader.*, days.place, ROW_NUMBER() OVER (
    PARTITION BY days.place ORDER BY leader.clicks DESC, leader.link_id DESC
) AS rank FROM ({rows}) AS days JOIN shortlinks_leader AS leader USING (account_id, day)
"""
LAST = f"SELECT place, clicks, link_id FROM ({RANKED}) AS ranked WHERE rank = {LEADERS}"
DROP_FORMER = f"""
DELETE FROM shortlinks_leader WHERE (account_id, day, link_id) IN (
    SELECT account_id, day, link_id FROM ({RANKED}) AS ranked WHERE rank > {LEADERS}
)
"""
CLICKS_THAT_DAY = """
SELECT place, (
    SELECT CAST(SUM(clicks) AS bigint) FROM shortlinks_tally AS tally
    WHERE tally.link_id = batch.link_id AND tally.day = batch.day
), link_id FROM ({rows}) AS batch
"""
ADD = """
INSERT INTO shortlinks_leader (account_id, day, clicks, link_id) {rows} WHERE true
ON CONFLICT (account_id, day, link_id) DO UPDATE SET clicks = excluded.clicks
"""


def update(clicked: Clicked, all_time: Mapping[int, int]) -> None:
    """A day's counts only grow, so its leaders are among the former ones and the batch's best."""
    days = list(clicked)
    ranks: defaultdict[int, list[Rank]] = defaultdict(list)
    contenders = list(_contenders(clicked, all_time))
    for place, clicks, link_id in bulk_insert.run(
        CLICKS_THAT_DAY, contenders, place="integer", day="date", link_id="bigint"
    ):
        ranks[place].append((clicks, link_id))
    best = (
        (*days[place], *rank) for place in ranks for rank in heapq.nlargest(LEADERS, ranks[place])
    )
    bulk_insert.run(ADD, best, account_id="bigint", day="date", clicks="bigint", link_id="bigint")
    bulk_insert.run(DROP_FORMER, ((*days[place], place) for place in ranks), **DAY_COLUMNS)


def _contenders(clicked: Clicked, all_time: Mapping[int, int]) -> Iterator[tuple[int, date, int]]:
    """The links whose day is worth adding up: with all their clicks, they would pass a leader."""
    # Reading a day's leaders pays only if it can rule out more links than there are of those.
    busy = ((*day, place) for place, day in enumerate(clicked) if len(clicked[day]) > LEADERS)
    found = bulk_insert.run(LAST, busy, **DAY_COLUMNS)
    last = {place: (clicks, link_id) for place, clicks, link_id in found}
    for place, ((_, day), link_ids) in enumerate(clicked.items()):
        to_pass = last.get(place, (0, 0))
        yield from ((place, day, pk) for pk in link_ids if (all_time[pk], pk) > to_pass)
