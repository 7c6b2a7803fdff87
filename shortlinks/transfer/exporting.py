"""Links as a CSV file that `importing` reads back, and in which no cell is a formula."""

import csv
from collections.abc import Iterator
from datetime import datetime
from typing import TextIO

from shortlinks.models import TAG_SEPARATOR, ShortLink, ShortLinkQuerySet
from shortlinks.transfer import cells, columns

BATCH = 2000


def write(links: ShortLinkQuerySet, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns.OURS)
    for link in _in_batches(links.live().with_clicks().select_related("account")):
        writer.writerow(cells.disarmed(_text(getattr(link, column))) for column in columns.OURS)


def _in_batches(links: ShortLinkQuerySet) -> Iterator[ShortLink]:
    """Short queries, so that a slow reader of the file keeps no transaction open."""
    last = 0
    while batch := list(links.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield from batch
        last = batch[-1].pk


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return value.isoformat()
        case list():
            return TAG_SEPARATOR.join(value)
    return str(value)
