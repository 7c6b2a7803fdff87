import logging
from contextlib import suppress
from typing import Any

from celery.beat import ScheduleEntry
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from backends.outages import Unavailable
from backends.process.command_base import refuse_redis_cluster
from backends.process.scheduler import MonotonicScheduler
from linkcard import heartbeat, metrics
from linkcard.celery import app
from settings import logs

logger = logging.getLogger("settings.management.commands.beat")  # Its released name.

UNSERVED_SECONDS = 300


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


class PulsingScheduler(MonotonicScheduler):
    """Records a heartbeat at each tick, and slows down while no store worker takes its tasks.

    Celery's `expires` would drop the missed runs instead, but it compares two machines' clocks.
    """

    _is_served = True

    def tick(self, *args: Any, **kwargs: Any) -> float:
        heartbeat.note()
        with suppress(Unavailable):
            self._is_served = heartbeat.of_others()["store"]
        return super().tick(*args, **kwargs)

    def interval_of(self, entry: ScheduleEntry) -> float:
        return max(super().interval_of(entry), 0 if self._is_served else UNSERVED_SECONDS)
