"""Why an image is not shown."""

from typing import NamedTuple

from fetcher.failures import Failure, describe
from fetcher.match_keys import match_keys_of
from imaging import references
from imaging.models import Image
from moderation import blocklist

REMOVED = "removed"


class Refusal(NamedTuple):
    url: str
    reason: str  # A `Failure`, or `REMOVED`.
    http_status: int | None = None

    @property
    def cause(self) -> str:
        if self.reason == REMOVED:
            return "It is taken down."
        return describe(self.reason, self.http_status)

    def __str__(self) -> str:
        return f"The image {self.url} is not shown. {self.cause}"


def blocked_spots(image: Image) -> list[str]:
    """The match keys by which the image is withheld: its own, or those of a card that used it."""
    if not references.is_withheld(image):
        return []
    used = image.namings.order_by("-is_current", "-id").values_list("spots", flat=True)
    routes = [image.spots, *used[: references.MAX_NAMINGS_CHECKED]]
    return next((spots for spots in routes if blocklist.find(spots)), [])


def of(source: str, image: Image | None) -> Refusal | None:
    """None if the image is usable, or has not been tried yet. `image` is the source's record."""
    if blocklist.find(image.spots if image else match_keys_of(source)):
        return Refusal(source, REMOVED)
    if image is None or image.is_usable or not image.failure:
        return None
    status = image.http_status if image.http_status >= 400 else None
    return Refusal(source, Failure(image.failure).value, status)
