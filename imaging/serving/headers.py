"""The headers of a stored image, which the view and the fast path share."""

import functools
from collections.abc import Mapping

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.security import SecurityMiddleware

from backends.process import tracing
from backends.web.fast_path import Headers
from imaging.serving.image_cache import CachedImage

CACHE_VERSIONED = "public, max-age=31536000, immutable"
CACHE_ICON = "public, max-age=604800"


def of_image(is_icon: bool) -> dict[str, str]:
    """Those of both a 200 and a 304, but for the ETag."""
    return {
        "cache-control": CACHE_ICON if is_icon else CACHE_VERSIONED,
        "access-control-allow-origin": "*",
        "cross-origin-resource-policy": "cross-origin",
    }


def for_fast_path(given: Mapping[bytes, bytes], image: CachedImage) -> Headers | None:
    """With those that Django's middleware adds. None if Django would refuse the request's host."""
    host, scheme = given.get(b"host", b""), given.get(b"x-forwarded-proto", b"")
    fixed = _through_middleware(host, scheme, image.is_icon)
    request_id = tracing.id_of(given).encode()
    return fixed and [*fixed, (b"etag", image.etag.encode()), (b"x-request-id", request_id)]


@functools.lru_cache(64)
def _through_middleware(host: bytes, forwarded_scheme: bytes, is_icon: bool) -> Headers | None:
    request = HttpRequest()
    request.META["HTTP_HOST"] = host.decode("latin-1")
    request.META["HTTP_X_FORWARDED_PROTO"] = forwarded_scheme.decode("latin-1")
    try:
        request.get_host()
    except DisallowedHost:
        return None
    response = HttpResponse(headers=of_image(is_icon))
    del response["Content-Type"]
    SecurityMiddleware(XFrameOptionsMiddleware(lambda _: response))(request)
    return [(name.lower().encode(), value.encode()) for name, value in response.items()]
