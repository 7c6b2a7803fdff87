"""Adding a batch of clicks to the tables, exactly once."""

import functools
import uuid
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from operator import itemgetter
from typing import NamedTuple, Self

from django.db import connection, transaction
from django.utils import timezone

from backends.db import bulk_insert
from moderation.accounts import usage
from shortlinks.clicks import summaries
from shortlinks.clicks.summaries import TallyRow
from shortlinks.models import ClickBatch

RETENTION = timedelta(days=7)  # How long batch ids are kept. No process retries that long.

# A counter's key: link id, days since 1970, is a bot, referring host and country, and then device,
# browser and variant where those are kept. A tuple for speed.
Kind = tuple[int, int, bool, str, str] | tuple[int, int, bool, str, str, str, str, str]

COLUMNS = {
    "link_id": "bigint",
    "day": "date",
    **dict.fromkeys(summaries.DETAILS, "text"),
    "clicks": "bigint",
    "bot_clicks": "bigint",
}
TOTAL_COLUMNS = {"link_id": "bigint", "clicks": "bigint", "bot_clicks": "bigint"}
CLAIM = "INSERT INTO shortlinks_clickbatch (id, counted_at) VALUES (%s, %s) ON CONFLICT DO NOTHING"
# Rows are written in order, so that two processes' batches cannot deadlock.
ADD_TOTALS = """
INSERT INTO shortlinks_total AS old (link_id, clicks, bot_clicks, last_clicked_at)
SELECT link_id, SUM(clicks), SUM(bot_clicks), %s FROM ({rows}) AS batch
GROUP BY link_id ORDER BY link_id
ON CONFLICT (link_id) DO UPDATE SET
    clicks = old.clicks + excluded.clicks,
    bot_clicks = old.bot_clicks + excluded.bot_clicks,
    last_clicked_at = CASE WHEN old.last_clicked_at > excluded.last_clicked_at
        THEN old.last_clicked_at ELSE excluded.last_clicked_at END
RETURNING link_id, clicks
"""
# These need no order: whoever writes a link's tallies holds the lock on its total.
ADD_TALLIES = """
INSERT INTO shortlinks_tally AS old
    (link_id, day, referrer, country, device, browser, variant, clicks, bot_clicks)
{rows} WHERE true
ON CONFLICT (link_id, day, referrer, country, device, browser, variant) DO UPDATE SET
    clicks = old.clicks + excluded.clicks,
    bot_clicks = old.bot_clicks + excluded.bot_clicks
"""


class Batch(NamedTuple):
    id: uuid.UUID
    taken_at: datetime
    rows: list[TallyRow]
    clicks: int

    @classmethod
    def of(cls, counts: list[tuple[Kind, int]]) -> Self:
        rows: dict[tuple[object, ...], TallyRow] = {}
        for kind, n in counts:
            link_id, day, is_bot, *details = kind if len(kind) > 5 else (*kind, "", "", "")
            key = (link_id, _date_of(day), *details)
            people, bots = rows[key][-2:] if key in rows else (0, 0)
            rows[key] = (*key, people, bots + n) if is_bot else (*key, people + n, bots)  # type: ignore[assignment]
        return cls(uuid.uuid4(), timezone.now(), list(rows.values()), sum(n for _, n in counts))


def record(batch: Batch) -> None:
    """Add the batch's counts, unless a batch with its id has been recorded already."""
    taken_at = connection.ops.adapt_datetimefield_value(batch.taken_at)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(CLAIM, [batch.id.hex, taken_at])
        if cursor.rowcount:
            sums = add(batch.rows, batch.taken_at)
            totals = ((key, clicks) for key, (clicks, _) in sums.items() if key[2] == summaries.ALL)
            usage.add({key[:2]: {"clicks": clicks} for key, clicks in totals if clicks})


def add(rows: Sequence[TallyRow], clicked_at: datetime) -> summaries.Sums:
    """Add distinct rows to the tallies, totals and summaries. Call it in a transaction."""
    summaries.lock(exclusive=False)
    totals = map(itemgetter(0, -2, -1), rows)
    when = connection.ops.adapt_datetimefield_value(clicked_at)
    all_time = dict(bulk_insert.run(ADD_TOTALS, totals, when, **TOTAL_COLUMNS))
    bulk_insert.run(ADD_TALLIES, rows, **COLUMNS)
    return summaries.add(rows, all_time)


def sweep() -> None:
    """Delete old batch ids."""
    ClickBatch.objects.filter(counted_at__lt=timezone.now() - RETENTION).delete()


@functools.lru_cache(maxsize=8)
def _date_of(day: int) -> date:
    return date(1970, 1, 1) + timedelta(days=day)
