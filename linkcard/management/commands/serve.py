import fcntl
import logging
import pkgutil
import socket
from argparse import ArgumentParser
from typing import Any

from django import db
from django.conf import settings
from django.core.management import CommandError
from granian import Granian
from granian.constants import HTTPModes, Interfaces, Loops
from granian.http import HTTP1Settings
from granian.log import LogLevels

from backends.process import tuning
from backends.process.command_base import ServiceCommand, refuse_redis_cluster
from linkcard import first_start
from settings import data_folder, logs

logger = logging.getLogger("settings.management.commands.serve")  # Its released name.

# Waiting requests count against these, and granian's defaults would stall hits behind them.
BACKLOG = 8192
MAX_CONNECTIONS = 20_000
HEAD_SECONDS = 30  # For a request's line and headers to arrive.
BUFFER_BYTES = 96 * 1024  # What one connection may hold unread, and so the longest head.
DRAIN_SECONDS = 25  # The longest wait that a request can ask for, plus a margin.


class Command(ServiceCommand):
    help = "Run the service."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=1, help="processes; needs the full size")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port, workers = options["host"], options["port"], options["workers"]
        if workers < 1 or (workers > 1 and settings.LINKCARD_EMBEDDED):
            raise CommandError("--workers must be 1, or more with CELERY_BROKER_URL set.")
        refuse_redis_cluster()
        host = _free_address(host, port)
        if settings.LINKCARD_METRICS_PORT:
            _free_address(settings.LINKCARD_METRICS_HOST, settings.LINKCARD_METRICS_PORT)
        address = _address(host, port)
        if not settings.LINKCARD_PUBLIC_URL_IS_SET:
            settings.LINKCARD_PUBLIC_URL = address
        if settings.LINKCARD_EMBEDDED:
            self._claim_data_folder(address)
            self.stdout.write(first_start.welcome(), ending="")
            self.stdout.write(f"Linkcard is listening on {address}")
            self.stdout.flush()
        else:
            logger.info("Linkcard is listening on %s", address)
        logs.capture_strays()
        tuning.allow_many_connections()
        tuning.favour_throughput()
        tuning.favour_event_loop()
        db.connections.close_all()  # The workers are forked, and must not share one.
        # Granian's own loader would put the working folder's modules ahead of ours.
        _server(host, port, workers).serve(target_loader=pkgutil.resolve_name)

    def _claim_data_folder(self, address: str) -> None:
        folder = settings.LINKCARD_DATA_DIR
        self._lock = (folder / "serve.lock").open("w")
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise CommandError(f"Another server is already using {folder}.") from None
        data_folder.note_address(folder, address)


def _server(host: str, port: int, workers: int) -> Any:
    return Granian(
        "linkcard.asgi:application",
        address=host,
        port=port,
        interface=Interfaces.ASGI,
        workers=workers,
        loop=Loops.uvloop,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(
            header_read_timeout=HEAD_SECONDS * 1000, max_buffer_size=BUFFER_BYTES
        ),
        websockets=False,
        backlog=BACKLOG,
        backpressure=MAX_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=DRAIN_SECONDS,
        log_level=LogLevels.warning,
        log_dictconfig=settings.LOGGING,
    )


def _free_address(host: str, port: int) -> str:
    """Resolve the host, and check that the port is free: Granian would share one that is in use."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not 0 < port < 2**16:
            raise OverflowError("a port is a number from 1 to 65535")
        socket.create_server(address[:2], family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host} port {port}: {error}") from None
    return str(address[0])


def _address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
