from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from settings import metrics
from settings.celery import app


class Command(BaseCommand):
    help = "Send the periodic tasks of the full size. Run one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.LINKCARD_EMBEDDED:
            raise CommandError("Beat needs CELERY_BROKER_URL. Embedded, serve runs its own.")
        metrics.serve()
        # Every interval is short, so the schedule needs no file to survive a restart.
        app.Beat(scheduler_cls="celery.beat:Scheduler", max_interval=1, quiet=True).run()
