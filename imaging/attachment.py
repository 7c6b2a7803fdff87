"""Attaching our copy of an image to a card, an override or a short link.

`request` starts the fetch if one is needed. While the result is pending, the caller waits: it
either requests again later, or passes the image from the `saving.settled` signal to `attach`.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from backends.queues import Priority
from fetcher.failures import Failure, may_pass
from imaging import images, references
from imaging.models import Image
from imaging.serving import image_cache


class Referrer(NamedTuple):
    """What uses an image. A takedown of one of its match keys reaches the image too."""

    key: str
    match_keys: list[str]
    origin: str = ""  # Of the page that shows the image, to send as Referer.


class Attachment(NamedTuple):
    """An image that is pending, attached or failed."""

    image: Image

    @property
    def is_pending(self) -> bool:
        return bool(self.image.lease)

    @property
    def is_attached(self) -> bool:
        return not self.is_pending and self.image.is_usable

    @property
    def failure(self) -> str:
        """Why it will not be attached. Empty if it is, or is still pending."""
        if self.is_pending or self.is_attached:
            return ""
        return self.image.failure or Failure.UNREADABLE

    @property
    def is_retryable(self) -> bool:
        return may_pass(self.failure, self.image.http_status)


def request(
    source: str,
    referrer: Referrer,
    *,
    not_before: datetime | None = None,
    priority: Priority = Priority.HEAD,
) -> Attachment:
    """Attach the image at `source`, or queue its fetch. Not for use inside a transaction."""
    image = images.request(
        source, not_before=not_before, priority=priority, referer=referrer.origin
    )
    return attach(image, referrer)


def attach(image: Image, referrer: Referrer) -> Attachment:
    """If the image is ready, record the reference that keeps it from being swept."""
    attachment = Attachment(image)
    if attachment.is_attached:
        references.name(image.key, referrer.key, referrer.match_keys)
        image_cache.remember(image, referrer.match_keys)
    return attachment


def detach(referrer_keys: Collection[str], *, keep: str | None = None) -> None:
    """End these referrers' use of all their images but the one whose key is `keep`."""
    if referrer_keys:
        references.retire(referrer_keys, keep=keep)
