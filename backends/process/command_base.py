"""The base class for management commands that use the service's data."""

from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from backends import redis_clients
from backends.db import database, migrate
from backends.process import background, embedded


class ServiceCommand(BaseCommand):
    """Migrates first, so it works on an empty data folder. Can run alongside a server."""

    fetches = False  # If true, the command starts its own workers in the embedded size.
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            migrate.bring_up_to_date()
            with ExitStack() as stack:
                if self.fetches:
                    refuse_redis_cluster()
                    stack.enter_context(background.running())
                    stack.enter_context(embedded.workers())
                return super().execute(*args, **options)
        except database.OUTAGE_ERRORS as error:
            cause = str(error).partition("\n")[0]
            raise CommandError(f"A part of the service cannot be reached: {cause}") from error


def refuse_redis_cluster() -> None:
    """Refuse to start on a Redis Cluster, because our scripts and MGET span hash slots.

    A server that is down does not prevent the start.
    """
    if settings.LINKCARD_EMBEDDED:
        return
    for name in ("CELERY_BROKER_URL", "REDIS_URL"):
        url = getattr(settings, name, "")  # Isolated processes have no cache.
        if url and redis_clients.is_cluster(url):
            raise CommandError(f"{name} {redis_clients.NO_CLUSTER}")
