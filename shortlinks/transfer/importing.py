"""Saving a sheet's links. A second run updates what the first one made."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from django.db import IntegrityError, transaction

from fetcher.extraction import clean_text
from moderation.models import Account
from shortlinks.errors import InvalidLink
from shortlinks.hosts import Name
from shortlinks.transfer.merging import Merge
from shortlinks.transfer.row_parser import ImportRow, Layout
from shortlinks.transfer.sheets import Row

BATCH = 2000
DEFAULT_ACCOUNT = "default"
MAX_ACCOUNT_NAME = 100


class Import:
    """`outcomes` counts links as created, updated or unchanged, and rows as refused."""

    def __init__(
        self, layout: Layout, complain: Callable[[int, str], None], *, account: str, dry_run: bool
    ) -> None:
        self.outcomes: Counter[str] = Counter()
        self._layout, self._complain = layout, complain
        self._account, self._dry_run = account, dry_run
        self._account_ids: dict[str, int | None] = {}
        self._seen: dict[Name, tuple[int, int]] = {}  # The line, and a hash of the target.

    def add(self, rows: list[Row]) -> None:
        refusals: list[tuple[int, str]] = []
        entries = []
        for row in rows:
            for entry in self._layout.entries(row):
                if isinstance(entry, InvalidLink):
                    refusals.append((row.line, entry.detail))
                elif entry.name not in self._seen:
                    self._seen[entry.name] = row.line, hash(entry.wishes["url"])
                    entries.append((entry, self._account_id(entry)))
                elif (first := self._seen[entry.name])[1] != hash(entry.wishes["url"]):
                    refusals.append(
                        (row.line, f"Line {first[0]} has the code {entry.name[1]} too.")
                    )
        batch = self._save(entries)
        self.outcomes.update(batch.outcomes(), refused=len(refusals) + len(batch.refusals))
        for line, cause in sorted(refusals + batch.refusals):
            self._complain(line, cause)

    def _save(self, entries: list[tuple[ImportRow, int | None]]) -> Merge:
        if self._dry_run:
            return Merge(self._layout, entries)
        with suppress(IntegrityError):  # A concurrent create took one of the codes: retry once.
            return self._write(entries)
        return self._write(entries)

    @transaction.atomic
    def _write(self, entries: list[tuple[ImportRow, int | None]]) -> Merge:
        batch = Merge(self._layout, entries, lock=True)
        batch.write()
        return batch

    def _account_id(self, entry: ImportRow) -> int | None:
        given = self._account or entry.account
        if given not in self._account_ids:
            name = clean_text(given, MAX_ACCOUNT_NAME) or DEFAULT_ACCOUNT
            if not self._dry_run:
                Account.objects.get_or_create(name=name)
            found = Account.objects.filter(name=name).values_list("pk", flat=True)
            self._account_ids[given] = found.first()
        return self._account_ids[given]
