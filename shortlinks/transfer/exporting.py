"""Links as a CSV file that `importing` reads back, and in which no cell is a formula."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TextIO

import msgspec

from shortlinks.models import TAG_SEPARATOR, ShortLink, ShortLinkQuerySet
from shortlinks.transfer import cells, columns, daily_clicks
from shortlinks.transfer.daily_clicks import Counts

BATCH = 500
KEPT_OF_DELETED = ("short_url", "domain", "code", "created_at", "account", "deleted_at")


def write(links: ShortLinkQuerySet, file: TextIO) -> None:
    for text in lines(links):
        file.write(text)


def lines(links: ShortLinkQuerySet) -> Iterator[str]:
    """The file, some lines at a time. A deleted link has a row that holds little but its code."""
    yield _csv([columns.OURS])
    for batch in _in_batches(links.with_clicks().select_related("account", "former_account")):
        counts = daily_clicks.stored([link.pk for link in batch if link.last_clicked_at])
        yield _csv(_row(link, counts[link.pk]) for link in batch)


def _in_batches(links: ShortLinkQuerySet) -> Iterator[list[ShortLink]]:
    """Short queries, so that a slow reader of the file keeps no transaction open."""
    last = 0
    while batch := list(links.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield batch
        last = batch[-1].pk


def _row(link: ShortLink, counts: Counts) -> list[str]:
    special = {
        "account": link.account or link.former_account,
        "tags": TAG_SEPARATOR.join(link.tags),
        "daily_clicks": daily_clicks.as_cell(counts),
    }
    names = KEPT_OF_DELETED if link.deleted_at else columns.OURS
    values = {name: special[name] if name in special else getattr(link, name) for name in names}
    return [cells.disarmed(_text(values.get(name))) for name in columns.OURS]


def _csv(rows: Iterable[list[str]]) -> str:
    csv.writer(file := io.StringIO(), lineterminator="\n").writerows(rows)
    return file.getvalue()


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return value.isoformat()
        case list():
            return msgspec.json.encode(value, order="sorted").decode() if value else ""
    return str(value)
