"""Adding a batch of clicks to the tables, exactly once."""

import functools
import uuid
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from django.db import connection, transaction
from django.utils import timezone

from backends.db import bulk_insert
from shortlinks.models import ClickBatch

RETENTION = timedelta(days=7)  # How long batch ids are kept. No process retries that long.

# A counter's key: link id, days since 1970, is a bot, referring host, country. A tuple for speed.
Kind = tuple[int, int, bool, str, str]

COLUMNS = {
    "link_id": "bigint",
    "day": "date",
    "referrer": "text",
    "country": "text",
    "clicks": "bigint",
    "bot_clicks": "bigint",
}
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
"""
ADD_TALLIES = """
INSERT INTO shortlinks_tally AS old (link_id, day, referrer, country, clicks, bot_clicks)
SELECT link_id, day, referrer, country, SUM(clicks), SUM(bot_clicks) FROM ({rows}) AS batch
GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
ON CONFLICT (link_id, day, referrer, country) DO UPDATE SET
    clicks = old.clicks + excluded.clicks,
    bot_clicks = old.bot_clicks + excluded.bot_clicks
"""


class Batch(NamedTuple):
    id: uuid.UUID
    taken_at: datetime
    rows: str
    clicks: int

    @classmethod
    def of(cls, counts: list[tuple[Kind, int]]) -> Self:
        rows = [
            (link_id, _date_of(day), referrer, country, 0 if is_bot else n, n if is_bot else 0)
            for (link_id, day, is_bot, referrer, country), n in counts
        ]
        return cls(
            uuid.uuid4(), timezone.now(), bulk_insert.parameter(rows), sum(n for _, n in counts)
        )


def record(batch: Batch) -> None:
    """Add the batch's counts, unless a batch with its id has been recorded already."""
    rows = bulk_insert.select(**COLUMNS)
    taken_at = connection.ops.adapt_datetimefield_value(batch.taken_at)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(CLAIM, [batch.id.hex, taken_at])
        if cursor.rowcount:
            cursor.execute(ADD_TOTALS.format(rows=rows), [taken_at, batch.rows])
            cursor.execute(ADD_TALLIES.format(rows=rows), [batch.rows])


def sweep() -> None:
    """Delete old batch ids."""
    ClickBatch.objects.filter(counted_at__lt=timezone.now() - RETENTION).delete()


@functools.lru_cache(maxsize=8)
def _date_of(day: int) -> str:
    return (date(1970, 1, 1) + timedelta(days=day)).isoformat()
