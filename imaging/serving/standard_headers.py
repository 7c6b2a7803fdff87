"""The headers that Django's middleware gives every response, for an answer that bypasses it."""

import functools
from collections.abc import Mapping

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.security import SecurityMiddleware

from backends.process import tracing
from backends.web.fast_path import Headers


def for_request(given: Mapping[bytes, bytes]) -> Headers | None:
    """None if Django would refuse the request's host."""
    found = _from_middleware(given.get(b"host", b""), given.get(b"x-forwarded-proto", b""))
    return found and [*found, (b"x-request-id", tracing.id_of(given).encode())]


@functools.lru_cache(64)
def _from_middleware(host: bytes, forwarded_scheme: bytes) -> Headers | None:
    request = HttpRequest()
    request.META["HTTP_HOST"] = host.decode("latin-1")
    request.META["HTTP_X_FORWARDED_PROTO"] = forwarded_scheme.decode("latin-1")
    try:
        request.get_host()
    except DisallowedHost:
        return None
    response = HttpResponse()
    del response["Content-Type"]
    SecurityMiddleware(XFrameOptionsMiddleware(lambda _: response))(request)
    return [(name.lower().encode(), value.encode()) for name, value in response.items()]
