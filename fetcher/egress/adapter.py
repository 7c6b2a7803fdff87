"""A requests adapter that connects only to checked addresses, within time and byte limits."""

import http.client
import socket
from contextlib import ExitStack
from typing import Any

import requests
import urllib3
from requests.adapters import BaseAdapter
from requests.structures import CaseInsensitiveDict

from fetcher.egress import resolver, tls, wire
from fetcher.egress.limits import MeteredSocket, TransferLimits
from fetcher.egress.target import RequestTarget
from fetcher.egress.upstream import Upstream, raise_for_refusal
from fetcher.failures import NOT_LISTENING, Failure, FetchError


class EgressAdapter(BaseAdapter):
    """Opens one connection per request, and closes it with the adapter. Raises only FetchError.

    Not based on requests' `HTTPAdapter`, whose pools parse the URL a second time, rewrite its
    escapes and resolve the name again.
    """

    def __init__(self, budget: TransferLimits, intermediates: tls.Intermediates = ()) -> None:
        self._intermediates = intermediates
        self._budget = budget
        self._opened = ExitStack()

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        """Ignores `verify`, `proxies` and the like: no caller can loosen the rules."""
        headers = {name: str(value) for name, value in request.headers.items()}
        with wire.as_fetch_errors():
            answer = self._exchange(RequestTarget.of(request.url or ""), headers)
            return _build_response(request, answer)

    def certificate_at(self, url: str) -> bytes:
        """The unverified certificate of an https site. No request is sent."""
        with wire.as_fetch_errors():
            target = RequestTarget.of(url)
            return wire.read_certificate(self._open(target, Upstream.configured()), target.host)

    def close(self) -> None:
        self._opened.close()

    def _exchange(self, target: RequestTarget, headers: dict[str, str]) -> http.client.HTTPResponse:
        headers = {"Host": target.authority, **headers, "Connection": "close"}
        proxy = Upstream.configured()
        connection = self._open(target, proxy)
        if target.secure:
            secured = wire.start_tls(connection, target.host, self._intermediates)
            return self._get(secured, target.path, headers)
        if not proxy:
            return self._get(connection, target.path, headers)
        whole_url = f"http://{target.authority}{target.path}"
        answer = self._get(connection, whole_url, headers | proxy.headers)
        raise_for_refusal(answer)
        return answer

    def _open(self, target: RequestTarget, proxy: Upstream | None) -> MeteredSocket:
        connection = self._opened.enter_context(self._connect(target, proxy))
        if proxy and target.secure:
            proxy.open_tunnel(connection, target)
        return connection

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
        self, connection: socket.socket, path: str, headers: dict[str, str]
    ) -> http.client.HTTPResponse:
        wire.send_head(connection, f"GET {path} HTTP/1.1", headers)
        return self._opened.enter_context(wire.read_head(connection))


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
