"""Queueing an image's fetch, saving its result, and restarting lost fetches."""

import hashlib
from contextlib import suppress
from typing import Any

from django.dispatch import Signal
from django.utils import timezone

from backends import current
from backends.db.leases import NO_LEASE, new_lease
from backends.outages import Unavailable
from backends.queues import Priority
from fetcher.extraction.fields import icons
from fetcher.failures import Failure
from fetcher.jobs.messages import FetchId, FetchResult, FetchState, WorkerResponse
from fetcher.jobs.rendition import Rendition
from fetcher.match_keys import match_keys_of, terms_of
from imaging import pipeline, storage
from imaging.models import Image, Purpose, next_sweep
from imaging.serving import image_cache
from moderation import blocklist, fetch_gate

# Sent with `image` when it is stored, has failed, or is delayed by a storage outage.
settled = Signal()


def topic_of(key: str) -> str:
    return f"image:{key}"


def start(
    image: Image,
    journey: FetchState | None = None,
    priority: Priority = Priority.HEAD,
    referer: str = "",
) -> None:
    journey = journey or _first_state(image, referer or _last_referer(image))
    if refusal := fetch_gate.send(image, fetch_gate.FetchRequest("image", journey, priority)):
        finish(image, refusal)


def save(report: WorkerResponse | None, ticket: FetchId) -> None:
    """Save a worker's response, or queue the next step. Ignored if the lease has changed."""
    image = Image.leased_with(ticket.key, ticket.lease)
    if image is None:
        return
    if report and report.onward and not report.withheld:
        if image.write(**new_lease()):
            start(image, report.onward)
    else:
        finish(image, fetch_gate.last_findings(report, image.source))


def heal() -> None:
    """Restart the images whose lease has expired and whose fetch is in no queue."""
    for image in Image.lost():
        if image.write(**new_lease()):
            start(image)


def finish(image: Image, findings: FetchResult) -> None:
    """Store the copy or record the failure, and wake whatever waits for the image.

    An icon that has a further candidate goes on to that instead of failing.
    """
    if findings.rendition is None and image.position + 1 < len(image.candidates or ()):
        if image.write(position=image.position + 1, **new_lease()):
            start(image)
        return
    outdated, former_spots = image.digest, image.spots
    try:
        fields = _outcome(image, findings) | NO_LEASE | {"is_delayed": False, "position": 0}
    except Unavailable:
        fields = {"is_delayed": True}  # It keeps its lease, so `heal` fetches it again.
    if image.write(**fields):
        if outdated and (outdated, former_spots) != (image.digest, image.spots):
            image_cache.invalidate([image.key])
        current.wakeups().publish(topic_of(image.key))
        settled.send(Image, image=image)
        if outdated not in ("", image.digest):
            with suppress(Unavailable):
                storage.delete(image.key, outdated)


def _first_state(image: Image, referer: str) -> FetchState:
    source = image.candidates[image.position] if image.candidates else image.source
    if icons.is_inline(source):  # It waits in its site's queue, and is decoded by a worker.
        return FetchState(image.source, "icon", inline=source)
    return FetchState(source, "icon" if image.purpose == Purpose.ICON else "image", referer=referer)


def _last_referer(image: Image) -> str:
    """The origin of the page that last used the image, for a fetch that no page has asked for.

    References keep no scheme, so it is taken from the image.
    """
    spots = image.namings.order_by("-id").values_list("spots", flat=True).first()
    return f"{image.source.partition(':')[0]}://{spots[-1].partition('/')[0]}/" if spots else ""


def _outcome(image: Image, findings: FetchResult) -> dict[str, Any]:
    spots = match_keys_of(image.source, *findings.visited)
    checked = {"checked_at": timezone.now(), "http_status": findings.http_status}
    route = {"spots": spots, "terms": terms_of(spots)}
    rendition = findings.rendition
    if blocklist.find(spots):
        return checked | route | {"failure": Failure.BUSY}
    if rendition is None or pipeline.webp_size(rendition.webp) != (
        rendition.width,
        rendition.height,
    ):
        return checked | {"failure": findings.failure or Failure.UNREADABLE}
    return checked | route | {"failure": ""} | _stored(image.key, rendition)


def _stored(key: str, rendition: Rendition) -> dict[str, Any]:
    digest = hashlib.blake2b(rendition.webp, digest_size=6).hexdigest()
    storage.write(key, digest, rendition.webp)
    return {
        "digest": digest,
        "is_stored": True,
        "is_dormant": False,
        "width": rendition.width,
        "height": rendition.height,
        "size": len(rendition.webp),
        "blurhash": rendition.blurhash,
        "color": rendition.color,
        "sweep_after": next_sweep(),
    }
