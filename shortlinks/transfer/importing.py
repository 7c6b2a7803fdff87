"""Saving a sheet's links. A second run updates what the first one made."""

import functools
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from django.conf import settings
from django.db import IntegrityError, transaction

from backends.batches import batched
from fetcher.extraction import clean_text
from moderation.models import Account
from shortlinks import hosts, validation
from shortlinks.editing import passwords
from shortlinks.errors import InvalidLink
from shortlinks.hosts import Name
from shortlinks.models import ShortLink
from shortlinks.transfer import dates
from shortlinks.transfer.merging import Merge
from shortlinks.transfer.row_parser import NO_HOST, ImportRow, Layout
from shortlinks.transfer.sheets import Row, Sheet

BATCH = 2000
SAMPLE = 20
DEFAULT_ACCOUNT = "default"
MAX_ACCOUNT_NAME = 100

Complain = Callable[[int, str], None]  # Gets a line's number, and what is wrong with it.


@dataclass
class Report:
    """What an import did, or in a dry run would do."""

    outcomes: Counter[str] = field(default_factory=Counter)
    refusals: list[tuple[int, str]] = field(default_factory=list)
    notices: list[tuple[int, str]] = field(default_factory=list)
    sample: list[tuple[int, str, str, str]] = field(default_factory=list)  # As `Import.sample`.
    foreign_hosts: set[str] = field(default_factory=set)


def run(
    data: bytes,
    account: Account,
    *,
    dry_run: bool,
    encoding: str = "",
    order: dates.Order | None = None,
    progress: Callable[[int, int], object] = lambda line, lines: None,
) -> Report:
    """Import a file into one account, whatever accounts it names. Raises `Unreadable`."""
    sheet, refusals, notices = Sheet(data, encoding), [], []
    job = Import(
        Layout(sheet, order),
        lambda line, cause: refusals.append((line, cause)),
        account=account,
        dry_run=dry_run,
        notify=lambda line, notice: notices.append((line, notice)),
    )
    for rows in batched(sheet, BATCH):
        job.add(rows)
        progress(rows[-1].line, len(sheet))
    return Report(job.outcomes, refusals, notices, job.sample, job.foreign_hosts)


class Import:
    """`outcomes` counts links as created, updated or unchanged, and rows as refused.

    It counts the codes of links that were deleted where they come from as retired. `complain` hears
    of the refused rows, and `notify` of cells that were left out of the others.
    """

    def __init__(
        self,
        layout: Layout,
        complain: Complain,
        *,
        account: Account | str,
        dry_run: bool,
        notify: Complain = lambda line, notice: None,
    ) -> None:
        self.outcomes: Counter[str] = Counter()
        self.sample: list[tuple[int, str, str, str]] = []  # Line, outcome, short URL and target.
        self.foreign_hosts: set[str] = set()  # Not ours, so their links go to the main host.
        self._layout, self._complain, self._notify = layout, complain, notify
        self._account, self._dry_run = account, dry_run
        self._account_ids: dict[str, int | None] = {}
        self._seen: dict[Name, tuple[int, int]] = {}  # The line, and a hash of the target.
        self._hash_of = functools.cache(passwords.hash_of)

    def add(self, rows: list[Row]) -> None:
        refusals: list[tuple[int, str]] = []
        entries = []
        for row in rows:
            for entry in self._layout.entries(row):
                try:
                    if isinstance(entry, InvalidLink):
                        raise entry
                    if self._is_first(entry):
                        entries.append((self._hashed(entry), self._account_id(entry)))
                except InvalidLink as refusal:
                    refusals.append((row.line, refusal.detail))
        batch = self._save(entries)
        self.outcomes.update(batch.outcomes(), refused=len(refusals) + len(batch.refusals))
        for line, cause in sorted(refusals + batch.refusals):
            self._complain(line, cause)
        self._report(batch.accepted)

    def _report(self, accepted: list[tuple[ImportRow, str]]) -> None:
        ours = {NO_HOST, hosts.hostname_in(settings.LINKCARD_PUBLIC_URL)}
        moved = {entry.former_host for entry, _ in accepted if entry.name[0] == hosts.MAIN}
        self.foreign_hosts |= moved - ours
        for entry, outcome in accepted:
            for notice in entry.notices:
                self._notify(entry.line, notice)
            if len(self.sample) < SAMPLE:
                short_url = hosts.short_url(entry.name)
                self.sample.append((entry.line, outcome, short_url, entry.wishes["url"]))

    def _is_first(self, entry: ImportRow) -> bool:
        """False for a row that repeats another. Raises `InvalidLink` if it contradicts one."""
        target = hash(entry.wishes["url"])
        if entry.name not in self._seen:
            self._seen[entry.name] = entry.line, target
            return True
        line, first_target = self._seen[entry.name]
        if target != first_target:
            raise InvalidLink("code", f"Line {line} has the code {entry.name[1]} too.")
        return False

    def _hashed(self, entry: ImportRow) -> ImportRow:
        """Hash a password before any row is locked. A link that has it already keeps its hash."""
        if "password" not in entry.wishes:
            return entry
        link = ShortLink.objects.named([entry.name]).first()

        def hash_of(password: str) -> str:
            if link and passwords.matches(password, link.password_hash):
                return link.password_hash
            return self._hash_of(password)

        return entry._replace(wishes=validation.hashed(entry.wishes, hash_of))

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
        if isinstance(self._account, Account):
            return self._account.pk
        given = self._account or entry.account
        if given not in self._account_ids:
            name = clean_text(given, MAX_ACCOUNT_NAME) or DEFAULT_ACCOUNT
            account = Account.called(name)
            if account is None and not self._dry_run:
                account, _ = Account.objects.get_or_create(name=name)
            self._account_ids[given] = account.pk if account else None
        return self._account_ids[given]
