import logging
from typing import Any

from celery.beat import Scheduler
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from backends.process.command_base import refuse_redis_cluster
from linkcard import heartbeat, metrics
from linkcard.celery import app
from settings import logs

logger = logging.getLogger("settings.management.commands.beat")  # Its released name.


class Command(BaseCommand):
    help = "Send the periodic tasks of the full size. Run one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.LINKCARD_EMBEDDED:
            raise CommandError("Beat needs CELERY_BROKER_URL. Embedded, serve runs its own.")
        refuse_redis_cluster()
        logs.capture_strays()
        with heartbeat.shown_as(["beat"]):
            metrics.serve()
            logger.info("Beat has started.")
            app.Beat(scheduler_cls=f"{__name__}:PulsingScheduler", max_interval=1, quiet=True).run()


class PulsingScheduler(Scheduler):
    """Records a heartbeat at each tick. It keeps no schedule file, as every interval is short."""

    def tick(self, *args: Any, **kwargs: Any) -> Any:
        heartbeat.note()
        return super().tick(*args, **kwargs)
