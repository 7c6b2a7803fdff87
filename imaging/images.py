"""Requesting our copy of an image. One fetch serves every card that uses it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone
from msgspec.structs import replace

from backends.queues import Priority
from backends.waiting import Watch
from fetcher.jobs.messages import FetchResult
from fetcher.links import digest
from fetcher.match_keys import match_keys_of, terms_of
from imaging import saving
from imaging.models import Image, Purpose

COPY_LIFETIME = timedelta(hours=24)
ICON_LIFETIME = timedelta(days=7)
FAILURE_LIFETIME = timedelta(minutes=5)


def key_of(source: str, purpose: Purpose) -> str:
    return digest(f"{purpose} {source}")


def icon_key(source: str, candidates: Sequence[str] = ()) -> str:
    """An icon's key covers all its candidates, so that no page picks another's fallback."""
    return key_of(" ".join(candidates) or source, Purpose.ICON)


def new_record(source: str, purpose: Purpose) -> Image:
    key, spots = key_of(source, purpose), match_keys_of(source)
    return Image(key=key, source=source, purpose=purpose, spots=spots, terms=terms_of(spots))


def request(
    source: str,
    *,
    not_before: datetime | None = None,
    priority: Priority = Priority.HEAD,
    referer: str = "",
) -> Image:
    """The image's record, leased while it is fetched. A copy older than `not_before` is renewed."""
    image = _find_or_new(source)
    # A host that refused another page's request may serve this one's.
    was_refused = bool(referer) and image.http_status == 403 and not image.is_stored
    return renewed(image, priority, referer) if was_refused or is_due(image, not_before) else image


def keep(source: str, findings: FetchResult) -> None:
    """Store the picture that came with the fetch of a link that is itself an image or a PDF."""
    image = _find_or_new(source)
    if image.take_lease():
        # Leave out the link's redirects, or their takedown would hit other users of the image.
        saving.finish(image, replace(findings, visited=[source]))


def is_due(image: Image, not_before: datetime | None = None) -> bool:
    """Whether the image needs a fetch."""
    if image.checked_at is None or (not_before and image.checked_at < not_before):
        return True
    age = timezone.now() - image.checked_at
    if not_before and age < timedelta(0):  # The clock has stepped back, so the order is unknown.
        return True
    return not (image.is_stored or image.failure) or time_left(image) < timedelta(0)


def time_left(image: Image) -> timedelta:
    """How long the result of the image's last fetch still holds."""
    lifetime = ICON_LIFETIME if image.purpose == Purpose.ICON else COPY_LIFETIME
    if image.checked_at is None:
        return timedelta(0)
    return image.checked_at + (FAILURE_LIFETIME if image.failure else lifetime) - timezone.now()


def renewed(image: Image, priority: Priority = Priority.HEAD, referer: str = "") -> Image:
    """Start a fetch, unless one is under way."""
    if image.take_lease():
        saving.start(image, priority=priority, referer=referer)
        return image
    return image if image.lease else Image.find(image.key) or image


def watch(image: Image) -> Watch[Image | None]:
    """What to wait on until the image's fetch has ended or is delayed."""
    return Watch(
        saving.topic_of(image.key),
        image,
        look=lambda: Image.find(image.key),
        is_final=lambda seen: seen is None or not seen.lease or seen.is_delayed,
    )


def _find_or_new(source: str) -> Image:
    return Image.find(key_of(source, Purpose.CARD)) or new_record(source, Purpose.CARD)
