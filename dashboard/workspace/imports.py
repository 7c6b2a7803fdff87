"""Imports as background jobs: a dry run for the preview, and the real one once it is confirmed.

A job's row is its lease. Importing a file again changes nothing, so a lost job is simply rerun.
"""

import functools
import logging
import re
from datetime import timedelta
from typing import Any, cast

from celery import current_app
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from backends import redis_clients
from backends.web.problems import Problem
from dashboard.models import ImportJob
from moderation import audit
from moderation.models import Account, Action, Via
from shortlinks.transfer import dates, importing
from shortlinks.transfer.sheets import Unreadable
from shortlinks.validation import plain

logger = logging.getLogger(__name__)

State = ImportJob.State

KIND = "import of"
LEASE = timedelta(minutes=2)  # Renewed after each batch of rows.
MAX_ATTEMPTS = 3
MAX_LINES = 10_000  # Bad rows that a report lists. It counts them all.
MAX_HOSTS = 10
RETENTION = timedelta(days=1)

_OPTION = re.compile(r"--encoding|--dates day-first or --dates month-first")


def of_account(account: Account) -> QuerySet[ImportJob]:
    return account.imports.defer("data").order_by("-pk")


@transaction.atomic
def upload(account: Account, name: str, data: bytes, encoding: str, date_order: str) -> ImportJob:
    """Queue the check of a file. It replaces one that was checked and never confirmed."""
    Account.objects.select_for_update(no_key=True).get(pk=account.pk)
    if account.imports.filter(state__in=ImportJob.BUSY).exists():
        raise Problem(409, "Another file of this account is being read. Wait for it to end.")
    of_account(account).filter(state=State.CHECKED).delete()
    job = account.imports.create(
        file_name=name, data=data, encoding=encoding, date_order=date_order
    )
    _send_on_commit(job.pk)
    return job


@transaction.atomic
def confirm(job: ImportJob, actor: audit.Actor) -> None:
    """Queue the import of a checked file. A second call does nothing."""
    is_first = ImportJob.objects.filter(pk=job.pk, state=State.CHECKED).update(
        state=State.IMPORTING,
        confirmed_by=actor.name,
        lines_done=0,
        attempts=0,
        leased_until=timezone.now(),
    )
    if is_first:
        audit.record(actor, Action.ADD, str(job), kind=KIND)
        _send_on_commit(job.pk)


def discard(job: ImportJob) -> None:
    if not of_account(job.account).filter(pk=job.pk, state=State.CHECKED).delete()[0]:
        raise Problem(409, "Somebody has confirmed this import, so it cannot be discarded.")


def run(job_id: int) -> None:
    """Do the job's next step, unless another worker holds it."""
    row = ImportJob.objects.filter(pk=job_id)
    if not (_unclaimed() & row).update(attempts=F("attempts") + 1, **_lease()):
        return
    job = row.select_related("account").get()
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise Unreadable("It was interrupted too often. Upload the file again to finish it.")
        report = _read(job)
    except Unreadable as error:
        row.update(state=State.FAILED, failure=_for_the_form(str(error)), data=b"")
        return
    if job.state == State.CHECKING:
        row.update(state=State.CHECKED, report=report)
        return
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in report["outcomes"].items())
    with transaction.atomic():
        row.update(state=State.DONE, report=report, data=b"")
        actor = audit.Actor(job.confirmed_by, Via.WORKSPACE)
        audit.record(actor, Action.CHANGE, str(job), f"Finished: {counts}.", kind=KIND)


def heal() -> None:
    """Queue again the jobs whose message or worker was lost, and delete old ones."""
    for job_id in _unclaimed().values_list("pk", flat=True):
        _send(job_id)
    old = ImportJob.objects.filter(created_at__lt=timezone.now() - RETENTION)
    old.exclude(state__in=ImportJob.BUSY).only("pk").delete()


def _read(job: ImportJob) -> dict[str, Any]:
    def note_progress(line: int, total: int) -> None:
        ImportJob.objects.filter(pk=job.pk).update(lines_done=line, lines=total, **_lease())

    report = importing.run(
        bytes(job.data),
        job.account,
        dry_run=job.state == State.CHECKING,
        encoding=job.encoding,
        order=cast("dates.Order | None", job.date_order or None),
        progress=note_progress,
    )
    return {
        "outcomes": report.outcomes,
        "refusals": [(line, _for_the_form(text)) for line, text in report.refusals[:MAX_LINES]],
        "notices": [(line, _for_the_form(text)) for line, text in report.notices[:MAX_LINES]],
        "sample": report.sample,
        "foreign_hosts": [plain(host, 253) for host in sorted(report.foreign_hosts)[:MAX_HOSTS]],
    }


def _for_the_form(message: str) -> str:
    """The importer names its command's options, which here are part of the upload form."""
    message = plain(message, 1000).replace("Give --dates", "Say which under --dates")
    return _OPTION.sub("“Dates and encoding” on the upload form", message)


def _unclaimed() -> QuerySet[ImportJob]:
    return ImportJob.objects.filter(state__in=ImportJob.BUSY, leased_until__lte=timezone.now())


def _lease() -> dict[str, Any]:
    return {"leased_until": timezone.now() + LEASE}


def _send_on_commit(job_id: int) -> None:
    transaction.on_commit(functools.partial(_send, job_id))


def _send(job_id: int) -> None:
    try:
        current_app.send_task("run_import", (job_id,))
    except (OperationalError, *redis_clients.ERRORS):
        logger.warning("An import waits for the broker.")  # `heal` sends it later.
