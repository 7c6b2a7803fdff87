"""Syncing a list: a good download replaces its entries, and anything else leaves them in force."""

import atexit
import logging
import subprocess
import sys
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from moderation.models import Purge, Shard, Subscription
from moderation.signals import takedowns_changed
from moderation.subscriptions import download, hashes, listed, parsing
from moderation.subscriptions.download import Download, Validators
from moderation.subscriptions.hashes import Hashes
from moderation.subscriptions.parsing import BadList, ParsedList

logger = logging.getLogger(__name__)

RETRY = timedelta(minutes=15)  # After a failure, and after a sync whose process was killed.

_child: "subprocess.Popen[bytes] | None" = None


def sync(subscription: Subscription, *, force: bool = False) -> str:
    """Sync the list, and say what happened. Raises `BadList`, once the failure is recorded.

    `force` reads it even if it seems unchanged, and takes it even if it seems cut.
    """
    _claim(Subscription.objects.filter(pk=subscription.pk))
    get = download.from_file if subscription.is_file else download.from_url
    try:
        found = get(subscription.source, {} if force else subscription.validators)
        parsed = found and parsing.parse(found.data)
        if found and parsed and not force:
            _refuse_if_cut(found, parsed, subscription)
    except BadList as error:
        logger.error("The block list %s could not be synced: %s", subscription, error)
        _record_failure(subscription, str(error))
        raise
    return _record_success(subscription, parsed, found.validators if found else {})


def due() -> Iterator[Subscription]:
    """The lists whose time has come. Only one process gets each."""
    waiting = Subscription.objects.filter(due_at__lte=timezone.now())
    return (each for each in waiting.order_by("due_at") if _claim(waiting.filter(pk=each.pk)))


def start_due() -> None:
    """Sync the lists that are due, in a child process of low priority.

    A large list takes half a minute of CPU and a hundred megabytes to read. On a thread of this
    process it would hold the interpreter's lock against requests.
    """
    global _child
    if _child and _child.poll() is None:
        return
    if Subscription.objects.filter(due_at__lte=timezone.now()).exists():
        if _child:
            atexit.unregister(_child.kill)
        run = "from django.core.management import execute_from_command_line as run; run()"
        program = [sys.executable, "-c", f"import sys; sys.path[:] = {sys.path!r}; {run}"]
        # With that variable, each child would leave a file of metrics behind.
        command = ["nice", "env", "-u", "PROMETHEUS_MULTIPROC_DIR", *program]
        _child = subprocess.Popen(
            [*command, "block_list", "sync", "--due"], stdout=subprocess.DEVNULL
        )
        atexit.register(_child.kill)


def _claim(subscriptions: QuerySet[Subscription]) -> bool:
    return bool(subscriptions.update(due_at=timezone.now() + RETRY))


def _refuse_if_cut(found: Download, parsed: ParsedList, before: Subscription) -> None:
    """A download of no stated length cannot prove that it is whole, so judge it by the last one."""
    least = before.entries / 2 if found.data.endswith(b"\n") else before.entries
    if not found.is_whole and parsed.entries < least:
        raise BadList(
            f"It seems cut off: the server gave no length, and it has {parsed.entries:,} entries "
            f"where the last had {before.entries:,}. If it is whole, sync it with --force."
        )


def _locked(subscription: Subscription) -> Subscription | None:
    """The list's row, unless it was removed or given another address during the sync."""
    same = Subscription.objects.filter(pk=subscription.pk, source=subscription.source)
    return same.select_for_update().first()


@transaction.atomic
def _record_failure(subscription: Subscription, cause: str) -> None:
    if row := _locked(subscription):
        row.failure, row.due_at = cause, timezone.now() + min(RETRY, row.interval)
        row.save()


@transaction.atomic
def _record_success(
    subscription: Subscription, parsed: ParsedList | None, validators: Validators
) -> str:
    row, now = _locked(subscription), timezone.now()
    if row is None:
        return "removed or changed meanwhile"
    is_changed = parsed is not None and _store(row, parsed.hashes)
    if parsed:
        row.hosts, row.urls, row.validators = parsed.hosts, parsed.urls, validators
        row.suffixes, row.unreadable = parsed.suffixes, parsed.unreadable
    if is_changed:
        row.changed_at = now
        takedowns_changed.send(Subscription, targets=None)
    row.failure, row.synced_at, row.due_at = "", now, now + row.interval
    row.save()
    return row.contents if is_changed else f"unchanged, {row.contents}"


def _store(subscription: Subscription, entries: Hashes) -> bool:
    """Write the shards that differ. Returns False if none does."""
    stored = Hashes()
    listed.load_shards(subscription, stored)
    numbers = [n for n in range(hashes.SHARDS) if entries.dump_shard(n) != stored.dump_shard(n)]
    for number in numbers:
        Shard.objects.update_or_create(
            subscription=subscription,
            number=number,
            defaults={"hashes": entries.dump_shard(number)},
        )
    if numbers and Purge.is_wanted() and (added := entries.dump_without(stored)):
        Purge.objects.create(listed=added)
    return bool(numbers)
