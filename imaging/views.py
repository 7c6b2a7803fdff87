"""The image route. It serves only images that cards have used, so it is not an open proxy."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from django.http import HttpRequest, HttpResponse, HttpResponseNotModified, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response

from backends.db.database import OUTAGE_ERRORS
from backends.outages import Unavailable
from backends.queues import Priority
from backends.web import long_poll
from backends.web.methods import read_only
from backends.web.problems import Problem
from fetcher.failures import FetchError
from imaging import images, references
from imaging.models import Image, Purpose
from imaging.serving import headers, image_cache
from imaging.serving.image_cache import CachedImage
from imaging.storage import CONTENT_TYPES, WIDTHS, Variant, variants
from moderation import blocklist

WAIT_SECONDS = 8
CACHE_BRIEFLY = {"Cache-Control": "public, max-age=60"}
NO_STORE = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class _Requested:
    request: HttpRequest
    key: str
    digest: str
    variant: Variant


@read_only
def serve(
    request: HttpRequest, key: str, extension: Literal["webp", "jpg"], digest: str = ""
) -> HttpResponseBase:
    """Serve the stored copy. If there is none, fetch the image and long poll for it."""
    requested = _Requested(request, key, digest, Variant(extension, _width(request)))
    cached = image_cache.cached(key)
    if cached and cached.may_serve(digest) and (response := _copy(cached, requested)):
        return response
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
    user_spots = references.live_user(image)
    if user_spots and not blocklist.find(image.spots):
        _remember(image, user_spots)
    elif references.is_withheld(image):
        raise Problem(410, "The image has been taken down.", "removed", NO_STORE)
    return image


def _remember(image: Image, user_spots: list[str]) -> None:
    if not image.is_stored:
        return
    if image.purpose == Purpose.CARD:
        image_cache.remember(image, user_spots)
    elif not images.is_due(image):  # The request that finds an icon due has to renew it.
        image_cache.remember(image, user_spots, images.time_left(image))


def _stored(image: Image, requested: _Requested) -> HttpResponse | None:
    if not image.is_stored:
        return None
    if requested.digest == ("" if image.purpose == Purpose.ICON else image.digest):
        return _copy(image_cache.entry_of(image), requested)
    extension, width = requested.variant
    name = image.path.rpartition("/")[2].removesuffix("webp")
    query = f"?w={width}" if width else ""
    return HttpResponseRedirect(f"{name}{extension}{query}", headers=CACHE_BRIEFLY)


def _copy(image: CachedImage, requested: _Requested) -> HttpResponse | None:
    """None if the storage has lost the copy."""
    sent = headers.of_image(image.is_icon) | {"etag": image.etag}
    if bodiless := get_conditional_response(requested.request, image.etag):
        is_unmodified = bodiless.status_code == 304  # Or a precondition has failed.
        return HttpResponseNotModified(headers=sent) if is_unmodified else bodiless
    variant = requested.variant.of_width(image.width)
    try:
        data = variants.read_or_make(requested.key, image.digest, variant)
    except FetchError:
        raise Unavailable("The image could not be converted.") from None
    if data is None:
        return None
    return HttpResponse(data, CONTENT_TYPES[variant.extension], headers=sent)


def _missing(image: Image) -> Exception:
    if image.lease:
        return Unavailable("The image is on its way.")
    return Problem(404, "The image cannot be had from its site.", headers=CACHE_BRIEFLY)
