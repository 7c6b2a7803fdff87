"""The guarded HTTP client, through which every fetch from the web goes."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from http.cookiejar import CookieJar
from typing import NamedTuple

import urllib3
from requests import PreparedRequest
from requests.cookies import extract_cookies_to_jar, get_cookie_header
from requests.structures import CaseInsensitiveDict

from fetcher import urls
from fetcher.egress.adapter import EgressAdapter
from fetcher.egress.limits import Deadline, TransferLimits
from fetcher.egress.response import Body, Response
from fetcher.egress.tls import Intermediates, MissingIssuer, issuers
from fetcher.failures import Failure, FetchError

__all__ = ["Body", "Deadline", "Response", "get"]

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
MAX_ISSUER_REDIRECTS = 2


class _Sent(NamedTuple):
    adapter: EgressAdapter
    raw: urllib3.HTTPResponse


@contextmanager
def get(
    url: str,
    *,
    headers: Mapping[str, str],
    deadline: Deadline,
    cookies: CookieJar | None = None,
    slots: int = 0,
) -> Iterator[Response]:
    """One streamed GET, which follows no redirect. Raises only FetchError.

    Leaving the block closes the connection, however much of the body is unread. A caller that
    holds one of its domain's `slots` leaves the connection of a whole body for the next request.
    """
    request = _prepare(url, headers, cookies)
    budget = TransferLimits(deadline)
    with ExitStack() as opened:
        adapter, raw = _send_completing_chain(request, budget, opened, slots)
        if cookies is not None and "set-cookie" in raw.headers:
            extract_cookies_to_jar(cookies, request, raw)
        response = Response(raw, budget)
        yield response
        if response.is_read_whole:
            adapter.keep_connection()


def _send_completing_chain(
    request: PreparedRequest, budget: TransferLimits, opened: ExitStack, slots: int
) -> _Sent:
    """Send the request, and fetch the intermediate certificates that the site leaves out."""
    url = request.url or ""
    site = urls.host_of(url)
    try:
        return _send(request, budget, opened, issuers.known_for(site), slots)
    except FetchError as error:
        if error.failure is Failure.TLS:
            issuers.forget(site)
        if not isinstance(error, MissingIssuer):
            raise
        refusal = error
    with closing(EgressAdapter(budget)) as adapter:
        certificate = adapter.certificate_at(url)
    agent = {name: str(value) for name, value in request.headers.items() if name == "User-Agent"}
    download = functools.partial(_download_issuer, headers=agent, deadline=budget.deadline)
    for intermediates in issuers.chains_above(certificate, download):
        with suppress(MissingIssuer):
            sent = _send(request, budget, opened, intermediates, slots)
            issuers.remember(site, intermediates)
            return sent
    raise FetchError(Failure.TLS, refusal.detail)


def _download_issuer(url: str, *, headers: Mapping[str, str], deadline: Deadline) -> bytes:
    """A certificate file, under the same guard. Its own host must send a whole chain."""
    for _ in range(MAX_ISSUER_REDIRECTS + 1):
        budget = TransferLimits(deadline)
        with ExitStack() as opened:
            response = Response(_send(_prepare(url, headers, None), budget, opened).raw, budget)
            target = urls.resolve(response.headers.get("location", ""), url)
            if response.status == 200 or target is None:
                return response.read(issuers.MAX_FILE_BYTES).data
        url = target
    raise FetchError(Failure.TOO_MANY_REDIRECTS)


def _send(
    request: PreparedRequest,
    budget: TransferLimits,
    opened: ExitStack,
    intermediates: Intermediates = (),
    slots: int = 0,
) -> _Sent:
    """The request's connection is released with `opened`, or at once if sending fails."""
    with ExitStack() as attempt:
        adapter = attempt.enter_context(closing(EgressAdapter(budget, intermediates, slots)))
        raw: urllib3.HTTPResponse = adapter.send(request).raw
        opened.push(attempt.pop_all())
    return _Sent(adapter, raw)


def _prepare(url: str, headers: Mapping[str, str], cookies: CookieJar | None) -> PreparedRequest:
    request = PreparedRequest()  # Filled in by hand, because `prepare` rewrites escapes.
    request.method = "GET"
    request.url = url
    request.headers = CaseInsensitiveDict({**headers, "Accept-Encoding": ACCEPT_ENCODING})
    if cookies and (cookie := get_cookie_header(cookies, request)):
        request.headers["Cookie"] = cookie
    return request
