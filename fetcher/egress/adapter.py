"""A requests adapter that connects only to checked addresses, within time and byte limits."""

import http.client
from contextlib import ExitStack
from typing import Any

import requests
import urllib3
from django.conf import settings
from requests.adapters import BaseAdapter
from requests.structures import CaseInsensitiveDict

from fetcher import urls
from fetcher.egress import connections, resolver, tls, wire
from fetcher.egress.connections import Connection, Route
from fetcher.egress.limits import MeteredSocket, TransferLimits
from fetcher.egress.target import RequestTarget
from fetcher.egress.tls import sessions
from fetcher.egress.tls.sessions import SiteSession
from fetcher.egress.upstream import Upstream, raise_for_refusal
from fetcher.failures import NOT_LISTENING, Failure, FetchError


class EgressAdapter(BaseAdapter):
    """Sends one request, and closes its connection with the adapter. Raises only FetchError.

    Given the `slots` of the site's domain, it reuses connections and TLS sessions, and the process
    holds no more connections to that domain than this, counting the idle ones.

    Not based on requests' `HTTPAdapter`, whose pools parse the URL a second time, rewrite its
    escapes and resolve the name again.
    """

    def __init__(
        self, budget: TransferLimits, intermediates: tls.Intermediates = (), slots: int = 0
    ) -> None:
        self._intermediates = intermediates
        self._budget = budget
        self._slots = slots
        self._opened = ExitStack()
        self._connection: Connection | None = None
        self._stays_open = self._is_reusable = False

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        """Ignores `verify`, `proxies` and the like: no caller can loosen the rules."""
        headers = {name: str(value) for name, value in request.headers.items()}
        with wire.as_fetch_errors():
            answer = self._exchange(RequestTarget.of(request.url or ""), headers)
            return _build_response(request, answer)

    def certificate_at(self, url: str) -> bytes:
        """The unverified certificate of an https site. No request is sent."""
        with wire.as_fetch_errors():
            target, proxy = RequestTarget.of(url), Upstream.configured()
            connection = self._opened.enter_context(self._connect(target, proxy))
            if proxy:
                proxy.open_tunnel(connection, target)
            return wire.read_certificate(connection, target.host)

    def keep_connection(self) -> None:
        """Have `close` keep the connection, if the site allows. The body must be read whole."""
        self._is_reusable = self._stays_open

    def close(self) -> None:
        self._opened.close()

    def _exchange(self, target: RequestTarget, headers: dict[str, str]) -> http.client.HTTPResponse:
        proxy, route = Upstream.configured(), self._route_to(target)
        may_keep = self._slots and (target.secure or not proxy)  # Our proxy forwards one request.
        persistence = "keep-alive" if may_keep else "close"
        headers = {"Host": target.authority, **headers, "Connection": persistence}
        kept = connections.pool.take(route, self._slots)
        self._opened.callback(self._give_back, route)
        answer = self._get_again(kept, target, headers) if kept else None
        answer = answer or self._get_anew(route, target, proxy, headers)
        self._stays_open = bool(may_keep) and _is_persistent(answer)
        return answer

    def _route_to(self, target: RequestTarget) -> Route:
        return Route(
            urls.domain_of(target.host),
            target.secure,
            target.host,
            target.port,
            resolver.configured_policy(),
            settings.LINKCARD_EGRESS_PROXY,
            settings.LINKCARD_CA_BUNDLE,
            self._intermediates,
        )

    def _get_again(
        self, kept: Connection, target: RequestTarget, headers: dict[str, str]
    ) -> http.client.HTTPResponse | None:
        """None if no answer comes, as when the site hangs up just as the request is sent."""
        self._connection, kept.socket.budget = kept, self._budget
        try:
            return self._get(kept.secured or kept.socket, target.path, headers)
        except TimeoutError:
            raise
        except (OSError, http.client.HTTPException):
            kept.socket.close()
            return None

    def _get_anew(
        self, route: Route, target: RequestTarget, proxy: Upstream | None, headers: dict[str, str]
    ) -> http.client.HTTPResponse:
        connection = self._connection = Connection(route, self._connect(target, proxy))
        if target.secure:
            if proxy:
                proxy.open_tunnel(connection.socket, target)
            return self._get_securely(connection, target, headers)
        if not proxy:
            return self._get(connection.socket, target.path, headers)
        whole_url = f"http://{target.authority}{target.path}"
        answer = self._get(connection.socket, whole_url, headers | proxy.headers)
        raise_for_refusal(answer)
        return answer

    def _get_securely(
        self, connection: Connection, target: RequestTarget, headers: dict[str, str]
    ) -> http.client.HTTPResponse:
        context = tls.context(connection.route.authorities, self._intermediates)
        site = sessions.of((context, target.host, target.port)) if self._slots else SiteSession()
        session = site.session
        secured = wire.start_tls(connection.socket, target.host, self._intermediates, session)
        connection.secured = secured
        answer = self._get(secured, target.path, headers)
        site.note(secured.sslobj, session)
        return answer

    def _give_back(self, route: Route) -> None:
        connection = self._connection
        if connection and (not self._is_reusable or connection.is_worn_out):
            connection.socket.close()
            connection = None
        connections.pool.give_back(route, connection)

    def _connect(self, target: RequestTarget, proxy: Upstream | None) -> MeteredSocket:
        policy = resolver.configured_policy()
        if proxy:
            policy.check_unresolved(target.host, target.port)
            return proxy.connect(self._budget)
        addresses = resolver.resolve(target.host, self._budget.deadline)
        policy.check(addresses, target.port)
        try:
            return wire.connect(addresses, target.port, self._budget)
        except OSError as error:
            failure = Failure.TIMEOUT if isinstance(error, TimeoutError) else Failure.CONNECTION
            raise FetchError(failure, f"{NOT_LISTENING} {error}") from error

    def _get(
        self, connection: wire.Stream, path: str, headers: dict[str, str]
    ) -> http.client.HTTPResponse:
        wire.send_head(connection, f"GET {path} HTTP/1.1", headers)
        return self._opened.enter_context(wire.read_head(connection))


def _is_persistent(answer: http.client.HTTPResponse) -> bool:
    """Whether the body's end is marked, and the site has not announced that it will hang up."""
    says_close = "close" in answer.getheader("Connection", "").lower()
    return answer.version == 11 and not (answer.will_close or says_close)


def _build_response(
    request: requests.PreparedRequest, answer: http.client.HTTPResponse
) -> requests.Response:
    headers = urllib3.HTTPHeaderDict()
    for name, value in answer.getheaders():
        headers.add(name, wire.one_line(value))
    response = requests.Response()
    response.request = request
    response.url = request.url or ""
    response.status_code = answer.status
    response.headers = CaseInsensitiveDict(headers)
    response.raw = urllib3.HTTPResponse(
        answer, headers, answer.status, preload_content=False, original_response=answer
    )
    return response
