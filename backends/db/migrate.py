"""Runs migrations at start-up, under a lock so that only one process migrates."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

ADVISORY_LOCK = 0x6C696E6B
POLL_SECONDS = 0.2


def bring_up_to_date() -> None:
    """Apply pending migrations, if `LINKCARD_AUTO_MIGRATE` is on."""
    if settings.LINKCARD_AUTO_MIGRATE:
        with _migration_lock():
            if is_behind():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def is_behind() -> bool:
    """Whether any migration is unapplied."""
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with (settings.LINKCARD_DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        # Poll, because an index that is built concurrently would deadlock with a waiting query.
        while not cursor.execute("SELECT pg_try_advisory_lock(%s)", [ADVISORY_LOCK]).fetchone()[0]:
            time.sleep(POLL_SECONDS)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
