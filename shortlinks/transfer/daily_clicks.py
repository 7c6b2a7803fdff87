"""A link's tallies as one cell of our export, so that its statistics survive a move.

The cell is a JSON list of [day, referrer, country, device, browser, variant, clicks, bots' clicks].
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from backends.db import bulk_insert
from shortlinks.clicks import ledger
from shortlinks.clicks.summaries import DETAILS
from shortlinks.models import MAX_VARIANT, ShortLink, Tally, Total
from shortlinks.transfer.dates import YEARS

Counts = dict[tuple[Any, ...], tuple[int, int]]  # Clicks and bots' clicks, by day and details.

_Host = Annotated[str, Meta(pattern=r"^[a-z0-9_.-]{0,253}\Z")]
_Country = Annotated[str, Meta(pattern=r"^(?:[A-Z]{2})?\Z")]
_Family = Annotated[str, Meta(pattern=r"^[a-z-]{0,16}\Z")]
_Variant = Annotated[str, Meta(pattern=r"^[!-~…]*\Z", max_length=MAX_VARIANT)]
_Count = Annotated[int, Meta(ge=0, le=10**10)]  # Far from where a sum could overflow.
_decoder = msgspec.json.Decoder(
    list[tuple[date, _Host, _Country, _Family, _Family, _Variant, _Count, _Count]]
)


def stored(link_ids: Collection[int]) -> defaultdict[int, Counts]:
    found: defaultdict[int, Counts] = defaultdict(dict)
    rows = Tally.objects.filter(link__in=link_ids)
    for link_id, *key, clicks, bots in rows.values_list(*ledger.COLUMNS):
        found[link_id][tuple(key)] = clicks, bots
    return found


def as_cell(counts: Counts) -> str:
    rows = [(*key, *counts[key]) for key in sorted(counts)]
    return msgspec.json.encode(rows).decode() if rows else ""


def parse(text: str) -> Counts:
    """Raises `ValueError`."""
    try:
        rows = _decoder.decode(text)
    except msgspec.DecodeError:
        raise ValueError("is not as our export writes it") from None
    if any(row[0].year not in YEARS for row in rows):
        raise ValueError("has a day that cannot be")
    return {row[: 1 + len(DETAILS)]: row[-2:] for row in rows}


def missing(given: Counts, present: Counts) -> Counts:
    """What the file has beyond the table, so that a second import adds nothing twice."""
    lacking = {}
    for key, (clicks, bots) in given.items():
        had, had_bots = present.get(key, (0, 0))
        if clicks > had or bots > had_bots:
            lacking[key] = max(0, clicks - had), max(0, bots - had_bots)
    return lacking


def add(additions: list[tuple[ShortLink, Counts, datetime | None]]) -> None:
    """Add to saved links' counts. Each comes with the time of its last click, if that is known."""
    if not additions:
        return
    rows: list[Any] = [
        (link.pk, *key, *n) for link, counts, _ in additions for key, n in counts.items()
    ]
    ledger.add(rows, datetime.fromtimestamp(0, UTC))
    totals = Total.objects.in_bulk([link.pk for link, _, _ in additions])
    for link, counts, clicked_at in additions:
        clicked_at = clicked_at or datetime.combine(max(counts)[0], time(), UTC)
        totals[link.pk].last_clicked_at = max(totals[link.pk].last_clicked_at, clicked_at)
    bulk_insert.insert(list(totals.values()), or_update=["last_clicked_at"])
