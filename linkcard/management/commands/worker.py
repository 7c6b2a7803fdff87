from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from backends.db import migrate
from backends.process import background, tuning
from backends.process.command_base import refuse_redis_cluster
from backends.queues import DEFAULT_THREADS
from fetcher import sandbox
from fetcher.jobs import dispatch
from linkcard import heartbeat, metrics, workers
from settings import logs

THREADS = {"fetch": DEFAULT_THREADS, "store": 8}


class Command(BaseCommand):
    help = "Run a Celery worker of the full size: `fetch` (isolated) or `store` (trusted)."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role", choices=THREADS)
        parser.add_argument(
            "--threads",
            type=int,
            help="default: {fetch} to fetch, {store} to store".format(**THREADS),
        )
        parser.add_argument(
            "--queues", help="for fetch: comma-separated, such as headless or a domain rule's own"
        )
        parser.add_argument(
            "--recycle-seconds",
            type=int,
            metavar="N",
            help="drain and exit after N seconds, give or take a quarter, to be started again",
        )

    def handle(self, *args: Any, role: str, **options: Any) -> None:
        if settings.LINKCARD_EMBEDDED:
            raise CommandError("Workers need CELERY_BROKER_URL. Embedded, serve runs its own.")
        for name in ("threads", "recycle_seconds"):
            if options[name] is not None and options[name] < 1:
                raise CommandError(f"--{name.replace('_', '-')} must be at least 1.")
        queues = (options["queues"] or "").replace(",", " ").split() or [role]
        threads = options["threads"] or THREADS[role]
        refuse_redis_cluster()
        logs.capture_strays()
        tuning.favour_throughput()
        with ExitStack() as stack:
            if role == "store":
                migrate.bring_up_to_date()
                stack.enter_context(background.running())
                # Not left to `heal` alone, because a full broker takes no task from beat.
                reap_seconds = settings.LINKCARD_SLOT_SECONDS / 6
                stack.enter_context(background.repeating(dispatch.reap, seconds=reap_seconds))
            else:
                sandbox.start("fetcher.extraction", "imaging.pipeline")
                stack.callback(sandbox.stop)
                stack.enter_context(workers.offering_threads(queues, threads))
                tuning.ease_garbage_collection()
            stack.enter_context(heartbeat.shown_as(queues))
            metrics.serve(with_shared_state=role == "store")
            workers.work(role, queues, threads, options["recycle_seconds"])
