"""Answers the browser's requests with our own client, so that every fetching rule applies."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from django.conf import settings

from fetcher import client
from fetcher.failures import Failure, FetchError

MAX_REQUESTS = 100
MAX_DOCUMENTS = 6  # The page, and five redirects or navigations by script.
MAX_PAGE_BYTES = 2 * 1024 * 1024  # Of the document as the browser has built it.
MAX_RESOURCE_BYTES = 5 * 1024 * 1024
MAX_TOTAL_BYTES = 20 * 1024 * 1024

_FETCHED_KINDS = frozenset({"Document", "Script", "XHR", "Fetch"})
# The browser gets the body whole and decompressed, and must not contact other servers.
_DROPPED_HEADERS = frozenset({"alt-svc", "content-encoding", "content-length", "transfer-encoding"})


@dataclass(frozen=True)
class Request:
    url: str
    method: str
    kind: str  # Chromium's resource type.
    headers: Mapping[str, str]  # With lower-case names.


@dataclass(frozen=True)
class BrowserResponse:
    status: int
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""


class Gateway:
    """Serves and limits the requests of one render. Thread-safe."""

    def __init__(
        self,
        headers: Mapping[str, str],
        deadline: client.Deadline,
        may_request: Callable[[str], bool],
    ) -> None:
        # Only the browser knows what type each of its requests wants.
        self._headers = {key.lower(): headers[key] for key in headers if key.lower() != "accept"}
        self._deadline = deadline
        self._may_request = may_request
        self._lock = threading.Lock()
        self._requests = self._documents = self._bytes = 0

    def answer(self, request: Request) -> BrowserResponse:
        if request.kind == "Stylesheet":  # Not needed, but applications wait for theirs to load.
            return BrowserResponse(
                200, [("Content-Type", "text/css"), ("Access-Control-Allow-Origin", "*")]
            )
        if request.method == "OPTIONS":
            return _preflight(request)
        if request.method != "GET" or request.kind not in _FETCHED_KINDS:
            raise FetchError(Failure.UNREADABLE, "A preview only reads pages, scripts and data.")
        self._count(request)
        if not self._may_request(request.url):
            raise FetchError(Failure.UNREADABLE, "The page leads to an address that is ruled out.")
        return self._fetch(request)

    def _count(self, request: Request) -> None:
        with self._lock:
            self._requests += 1
            self._documents += request.kind == "Document"
            if request.kind == "Document" and self._documents > MAX_DOCUMENTS:
                raise FetchError(Failure.TOO_MANY_REDIRECTS)
            if self._requests > MAX_REQUESTS or self._bytes >= MAX_TOTAL_BYTES:
                raise FetchError(Failure.TOO_LARGE, "The page loads too much.")

    def _fetch(self, request: Request) -> BrowserResponse:
        is_page = request.kind == "Document"
        headers = {**request.headers, **self._headers}
        with client.get(request.url, headers=headers, deadline=self._deadline) as response:
            kept = [line for line in response.header_lines if line[0] not in _DROPPED_HEADERS]
            if is_page and response.status >= 400:
                raise FetchError(Failure.HTTP_ERROR, f"The site answered {response.status}.")
            if 300 <= response.status < 400:
                return BrowserResponse(response.status, kept)
            body = response.read(
                settings.LINKCARD_MAX_PAGE_BYTES if is_page else MAX_RESOURCE_BYTES
            )
        with self._lock:
            self._bytes += len(body.data)
        if body.cut_by and not (is_page and body.data):
            raise FetchError(body.cut_by)
        return BrowserResponse(response.status, kept, body.data)


def _preflight(request: Request) -> BrowserResponse:
    """Approve a CORS preflight, so a GET with custom headers is sent. CORS still applies to it."""
    allowed = {
        "Origin": request.headers.get("origin", "*"),
        "Headers": request.headers.get("access-control-request-headers", "*"),
        "Credentials": "true",
    }
    return BrowserResponse(
        204, [(f"Access-Control-Allow-{name}", text) for name, text in allowed.items()]
    )
