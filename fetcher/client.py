"""The guarded HTTP client, through which every fetch from the web goes."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from http.cookiejar import CookieJar

from requests import PreparedRequest
from requests.cookies import extract_cookies_to_jar, get_cookie_header
from requests.structures import CaseInsensitiveDict

from fetcher.egress.adapter import EgressAdapter
from fetcher.egress.limits import Deadline, TransferLimits
from fetcher.egress.response import Body, Response

__all__ = ["Body", "Deadline", "Response", "get"]

ACCEPT_ENCODING = "gzip, deflate, br, zstd"


@contextmanager
def get(
    url: str, *, headers: Mapping[str, str], deadline: Deadline, cookies: CookieJar | None = None
) -> Iterator[Response]:
    """One streamed GET, which follows no redirect. Raises only FetchError.

    Leaving the block closes the connection, however much of the body is unread.
    """
    request = _prepare(url, headers, cookies)
    budget = TransferLimits(deadline)
    with closing(EgressAdapter(budget)) as adapter:
        raw = adapter.send(request).raw
        if cookies is not None and "set-cookie" in raw.headers:
            extract_cookies_to_jar(cookies, request, raw)
        yield Response(raw, budget)


def _prepare(url: str, headers: Mapping[str, str], cookies: CookieJar | None) -> PreparedRequest:
    request = PreparedRequest()  # Filled in by hand, because `prepare` rewrites escapes.
    request.method = "GET"
    request.url = url
    request.headers = CaseInsensitiveDict({**headers, "Accept-Encoding": ACCEPT_ENCODING})
    if cookies and (cookie := get_cookie_header(cookies, request)):
        request.headers["Cookie"] = cookie
    return request
