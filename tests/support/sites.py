"""A mock web on loopback. `tests.support.routes` describes what a site can answer."""

import atexit
import functools
import itertools
import select
import socket
import ssl
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException, HTTPMessage, parse_headers
from pathlib import Path

import trustme

from tests.support.routes import image, page, pieces, redirect

__all__ = ["NETWORK", "Listener", "Site", "ca_bundle", "eventually", "image", "page", "redirect"]

NETWORK = "127.8.0.0/16"  # What LINKCARD_ALLOW_NETWORKS must hold for sites to be fetched.

_addresses = itertools.cycle(f"127.8.{high}.{low}" for high in range(256) for low in range(1, 255))
AUTHORITY = trustme.CA()


@functools.cache
def ca_bundle():
    """The file for LINKCARD_CA_BUNDLE, with the authority behind this process's TLS sites."""
    with tempfile.NamedTemporaryFile(prefix="linkcard-ca-", suffix=".pem", delete=False) as file:
        file.write(AUTHORITY.cert_pem.bytes())
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return Path(file.name)


def eventually(condition, seconds=10):
    """Whether the condition comes true in time."""
    end = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < end:
        time.sleep(0.01)
    return result


@dataclass(frozen=True)
class Request:
    path: str
    headers: HTTPMessage  # Names match in any case.
    method: str = "GET"


class _Server:
    """Listens from the moment it is made, and counts the connections that it accepts."""

    scheme = "http"

    def __init__(self, address, port=0):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        self._socket = socket.create_server((address, port), family=family, backlog=1024)
        self.address, self.port = self._socket.getsockname()[:2]
        self.host = f"[{address}]" if ":" in address else address
        self.origin = f"{self.scheme}://{self.host}:{self.port}"
        self.connections = 0
        self._closed = False
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def url(self, path="/"):
        return self.origin + path

    def close(self):
        self._closed = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Wakes `accept`.
        self._socket.close()

    def _accept(self):
        while not self._closed:
            with suppress(OSError):
                connection, _ = self._socket.accept()
                self.connections += 1
                self._welcome(connection)


class Listener(_Server):
    """Stands for a private service outside NETWORK: its `connections` must stay at 0."""

    def __init__(self, address="127.0.0.1", port=0):
        super().__init__(address, port)

    def _welcome(self, connection):
        connection.close()


class Site(_Server):
    """A site with an address of its own.

    `routes` maps a path (with its query, or else without) to a route, or to a function from a
    Request to a route; "*" answers the rest. `names` go into the certificate beside the address.
    `peak_busy` is the most requests that were ever being answered at once.
    """

    def __init__(self, routes=None, *, tls=False, address=None, port=0, names=()):
        address = address or next(_addresses)
        self.routes = {} if routes is None else routes
        self.requests = []
        self.server_names = []  # As sent by SNI.
        self.open_connections = self.busy = self.peak_busy = self.resumed_sessions = 0
        self._lock = threading.Lock()
        self._tls = self._tls_context(address, *names) if tls else None
        self.scheme = "https" if tls else "http"
        super().__init__(address, port)

    def hits(self, path):
        """How often this path was asked for. Without a query of its own, under any query."""
        return sum(path in (each.path, each.path.partition("?")[0]) for each in self.requests[:])

    def _tls_context(self, *names):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.sni_callback = lambda _, name, __: self.server_names.append(name)
        AUTHORITY.issue_cert(*names).configure_cert(context)
        return context

    def _welcome(self, connection):
        with self._lock:
            self.open_connections += 1
        threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection):
        try:
            with suppress(OSError, HTTPException):  # Clients hang up when they have had enough.
                connection.settimeout(60)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if self._tls:
                    connection = self._tls.wrap_socket(connection, server_side=True)
                    self.resumed_sessions += connection.session_reused
                while self._answer(connection, _read_request(connection)).get("keep_alive"):
                    pass
        finally:
            connection.close()
            with self._lock:
                self.open_connections -= 1

    def _answer(self, connection, request):
        self.requests.append(request)
        with self._counted_as_busy():
            route = self._route(request)
            self._pause(connection, route.get("delay", 0))
            while "gate" in route and not route["gate"].wait(0.02):
                self._pause(connection, 0.001)
            last = b""
            for seconds, data in pieces(route, self.origin):
                connection.sendall(last)
                self._pause(connection, seconds)
                last = data
        connection.sendall(last)  # No longer busy: the client's next request may come at once.
        return route

    def _route(self, request):
        keys = (request.path, request.path.partition("?")[0], "*")
        route = next((self.routes[key] for key in keys if key in self.routes), {"status": 404})
        route = route(request) if callable(route) else route
        has_cookie = route.get("needs_cookie", "") in request.headers.get("Cookie", "")
        return route if has_cookie else {"status": 403}

    def _pause(self, connection, seconds):
        """Sleep, but notice at once when the client hangs up."""
        end = time.monotonic() + (float("inf") if seconds is None else seconds)
        poller = select.poll()
        poller.register(connection, select.POLLIN)
        while not self._closed:
            if (remaining := end - time.monotonic()) <= 0:
                return
            if poller.poll(min(remaining, 0.5) * 1000) and not connection.recv(4096):
                break
        raise ConnectionAbortedError

    @contextmanager
    def _counted_as_busy(self):
        with self._lock:
            self.busy += 1
            self.peak_busy = max(self.peak_busy, self.busy)
        try:
            yield
        finally:
            with self._lock:
                self.busy -= 1


def _read_request(connection):
    with connection.makefile("rb") as stream:
        words = stream.readline(65536).decode("latin-1").split(" ")
        if len(words) != 3:
            raise ConnectionAbortedError
        return Request(words[1], parse_headers(stream), words[0])
