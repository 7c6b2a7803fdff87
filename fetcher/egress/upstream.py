"""Fetching through an egress proxy: our own, or a third-party one such as Squid."""

import base64
from dataclasses import dataclass
from http.client import HTTPResponse
from urllib.parse import unquote_to_bytes

from ada_url import URL
from django.conf import settings

from fetcher.egress import resolver, wire
from fetcher.egress.limits import MeteredSocket, TransferLimits
from fetcher.egress.target import RequestTarget
from fetcher.failures import NOT_LISTENING, Failure, FetchError

REFUSAL_HEADER = "X-Linkcard-Refusal"
# The status with which our proxy reports each failure.
REFUSAL_STATUSES = {
    Failure.PRIVATE_ADDRESS: 403,
    Failure.BLOCKED_PORT: 403,
    Failure.DNS: 502,
    Failure.CONNECTION: 502,
    Failure.BUSY: 503,
    Failure.TIMEOUT: 504,
}
_SQUID_ERRORS = {
    "ERR_ACCESS_DENIED": Failure.PRIVATE_ADDRESS,
    "ERR_DNS_FAIL": Failure.DNS,
    "ERR_READ_TIMEOUT": Failure.TIMEOUT,
    "ERR_TOO_BIG": Failure.TOO_LARGE,
}


@dataclass(frozen=True)
class Upstream:
    """The egress proxy's address and authentication headers."""

    host: str
    port: int
    headers: dict[str, str]

    @classmethod
    def configured(cls) -> "Upstream | None":
        if not settings.LINKCARD_EGRESS_PROXY:
            return None
        url = URL(settings.LINKCARD_EGRESS_PROXY)
        if url.protocol != "http:":
            raise FetchError(Failure.CONNECTION, "LINKCARD_EGRESS_PROXY must be an http:// URL.")
        login = base64.b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()
        headers = {"Proxy-Authorization": f"Basic {login}"} if url.username else {}
        return cls(url.hostname, int(url.port or 80), headers)

    def connect(self, budget: TransferLimits) -> MeteredSocket:
        """The operator chose the proxy, so the address policy does not apply to it."""
        budget.deadline.timeout()  # Raise an expired deadline as a timeout, not as a proxy outage.
        try:
            return wire.connect(resolver.resolve(self.host, budget.deadline), self.port, budget)
        except (OSError, FetchError) as error:
            raise FetchError(Failure.CONNECTION, f"The egress proxy is down: {error}") from error

    def open_tunnel(self, connection: MeteredSocket, target: RequestTarget) -> None:
        place = f"{target.host}:{target.port}"
        wire.send_head(connection, f"CONNECT {place} HTTP/1.1", {"Host": place, **self.headers})
        with wire.read_head(connection) as answer:
            if answer.status == 200:
                return
            fallback = {403: Failure.PRIVATE_ADDRESS, 504: Failure.TIMEOUT}
            error = _refusal(answer) or _error(answer, fallback.get(answer.status))
            if answer.status >= 500 and error.failure in (Failure.CONNECTION, Failure.TIMEOUT):
                raise FetchError(error.failure, f"{NOT_LISTENING} {error}")
            raise error


def raise_for_refusal(answer: HTTPResponse) -> None:
    """Raise if this is the proxy's error page. On plain http, only a header reveals that."""
    if refusal := _refusal(answer):
        raise refusal


def _refusal(answer: HTTPResponse) -> FetchError | None:
    if reason := answer.getheader(REFUSAL_HEADER):
        return _error(answer, Failure(reason) if reason in REFUSAL_STATUSES else None)
    if reason := answer.getheader("X-Squid-Error"):
        return _error(answer, _SQUID_ERRORS.get(reason.partition(" ")[0]))
    if answer.getheader("X-Smokescreen-Error"):
        known = {407: Failure.PRIVATE_ADDRESS, 504: Failure.TIMEOUT}
        return _error(answer, known.get(answer.status))
    return _error(answer, None) if answer.status == 407 else None


def _error(answer: HTTPResponse, failure: Failure | None) -> FetchError:
    failure = failure or Failure.CONNECTION
    return FetchError(failure, f"{failure.label} (the egress proxy answered {answer.status}).")
