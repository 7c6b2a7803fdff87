import os
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from backends import background, schema, tuning
from fetcher import sandbox
from settings import metrics
from settings.celery import app

THREADS = {"fetch": 200, "store": 8}


class Command(BaseCommand):
    help = "Run a Celery worker of the full size: `fetch` (isolated) or `store` (trusted)."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role", choices=THREADS)
        parser.add_argument("--threads", type=int, help="default: 200 to fetch, 8 to store")
        parser.add_argument(
            "--queues", help="for fetch: comma-separated, such as headless or a domain rule's own"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.LINKCARD_EMBEDDED:
            raise CommandError("Workers need CELERY_BROKER_URL. Embedded, serve runs its own.")
        role = options["role"]
        metrics.serve()
        with ExitStack() as stack:
            if role == "store":
                schema.bring_up_to_date()
                stack.enter_context(background.running())
            else:
                sandbox.start("fetcher.extraction", "imaging.pipeline")
                stack.callback(sandbox.stop)
                tuning.ease_garbage_collection()
            os.environ.setdefault("C_FORCE_ROOT", "1")  # Its warning is about pickle, which is off.
            worker: Any = app.Worker(
                pool_cls="threads",
                concurrency=options["threads"] or THREADS[role],
                queues=(options["queues"] or role).split(","),
                hostname=f"{role}-{os.getpid()}",
                quiet=True,
                without_gossip=True,
                without_heartbeat=True,
                without_mingle=True,
            )
            worker.start()
