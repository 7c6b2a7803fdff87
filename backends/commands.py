"""The base of the management commands that use the service's data."""

from contextlib import ExitStack
from typing import Any

from django.core.management import BaseCommand, CommandError

from backends import background, database, embedded, schema


class ServiceCommand(BaseCommand):
    """Works on an empty data folder, and beside a running server."""

    fetches = False  # Embedded, such a command runs workers of its own.
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            schema.bring_up_to_date()
            with ExitStack() as stack:
                if self.fetches:
                    stack.enter_context(background.running())
                    stack.enter_context(embedded.workers())
                return super().execute(*args, **options)
        except database.OUTAGE_ERRORS as error:
            cause = str(error).partition("\n")[0]
            raise CommandError(f"A part of the service cannot be reached: {cause}") from error
