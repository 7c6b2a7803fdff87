"""The image route. It serves only images that cards have used, so it is not an open proxy."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.views.decorators.http import conditional_page

from backends.db.database import OUTAGE_ERRORS
from backends.outages import Unavailable
from backends.queues import Priority
from backends.web import long_poll
from backends.web.methods import read_only
from backends.web.problems import Problem
from fetcher.failures import FetchError
from imaging import images, references
from imaging.models import Image, Purpose
from imaging.storage import CONTENT_TYPES, WIDTHS, Variant, variants

WAIT_SECONDS = 8
CACHE_VERSIONED = "public, max-age=31536000, immutable"
CACHE_ICON = "public, max-age=604800"
CACHE_BRIEFLY = {"Cache-Control": "public, max-age=60"}
NO_STORE = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class _Requested:
    digest: str
    variant: Variant


@read_only
@conditional_page
def serve(
    request: HttpRequest, key: str, extension: Literal["webp", "jpg"], digest: str = ""
) -> HttpResponseBase:
    """Serve the stored copy. If there is none, fetch the image and long poll for it."""
    requested = _Requested(digest, Variant(extension, _width(request)))
    image = _servable(Image.find(key))
    if response := _stored(image, requested):
        if image.purpose == Purpose.ICON and images.is_due(image):
            with suppress(*OUTAGE_ERRORS):  # The copy is served even if nothing can be written.
                images.renewed(image, Priority.BACKGROUND)
        return response
    if image.failure and not images.is_due(image) and not image.lease:
        raise _missing(image)
    watch = images.watch(images.renewed(image, Priority.USER))

    def respond(request: HttpRequest) -> HttpResponse:
        fetched = _servable(watch.latest)
        if response := _stored(fetched, requested):
            return response
        raise _missing(fetched)

    return long_poll.respond_after(request, [watch], WAIT_SECONDS, respond)


def _width(request: HttpRequest) -> int | None:
    width = request.GET.get("w")
    if width is not None and width not in map(str, WIDTHS):
        raise Problem(400, f"w must be {' or '.join(map(str, WIDTHS))}.")
    return int(width) if width else None


def _servable(image: Image | None) -> Image:
    if image is None or (image.purpose == Purpose.CARD and not image.digest):
        raise Problem(404, "There is no such image.", headers=NO_STORE)
    if references.is_withheld(image):
        raise Problem(410, "The image has been taken down.", "removed", NO_STORE)
    return image


def _stored(image: Image, requested: _Requested) -> HttpResponse | None:
    is_icon, variant = image.purpose == Purpose.ICON, requested.variant
    if image.is_stored and requested.digest != ("" if is_icon else image.digest):
        query = f"?w={variant.width}" if variant.width else ""
        name = image.path.rpartition("/")[2].removesuffix("webp")
        return HttpResponseRedirect(f"{name}{variant.extension}{query}", headers=CACHE_BRIEFLY)
    try:
        data = variants.read(image, variant)
    except FetchError:
        raise Unavailable("The image could not be converted.") from None
    if data is None:
        return None
    headers = {
        "Cache-Control": CACHE_ICON if is_icon else CACHE_VERSIONED,
        "ETag": f'"{image.digest}"',
        "Access-Control-Allow-Origin": "*",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }
    return HttpResponse(data, CONTENT_TYPES[variant.extension], headers=headers)


def _missing(image: Image) -> Exception:
    if image.lease:
        return Unavailable("The image is on its way.")
    return Problem(404, "The image cannot be had from its site.", headers=CACHE_BRIEFLY)
