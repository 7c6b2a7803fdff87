import logging
from argparse import ArgumentParser
from typing import Any

import uvloop
from django.core.management.base import BaseCommand, CommandError

from fetcher.egress.resolver import configured_policy
from fetcher.proxy.server import Proxy, serve_until_signal
from fetcher.proxy.session import Limits
from linkcard import metrics
from settings import logs

logger = logging.getLogger("settings.management.commands.egress_proxy")  # Its released name.


class Command(BaseCommand):
    help = "Runs the HTTP proxy through which isolated fetch workers reach public addresses."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="Only workers should reach it.")
        parser.add_argument("--port", type=int, default=3128)
        parser.add_argument("--max-connections", type=int, default=Limits.connections)

    def handle(self, *args: Any, host: str, port: int, max_connections: int, **_: Any) -> None:
        if max_connections < 1:
            raise CommandError("--max-connections must be at least 1.")

        def announce(port: int) -> None:
            metrics.serve()
            logger.info("The egress proxy listens on %s:%d", host, port)

        logs.capture_strays()
        proxy = Proxy(configured_policy(), Limits.configured(max_connections))
        try:
            uvloop.run(serve_until_signal(proxy, host, port, announce))
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}:{port}: {error}") from error
