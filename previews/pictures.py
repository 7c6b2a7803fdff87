"""Finding a card its image: the first of its candidates that gives a usable copy."""

from datetime import timedelta
from typing import Any

import msgspec
from django.utils import timezone

from backends.leases import new_lease
from fetcher.extraction.page import ImageCandidate, Page
from fetcher.failures import may_pass
from fetcher.spots import spots_of
from imaging import images, namings
from imaging.models import Image, Purpose
from moderation import blocklist
from previews import lifetimes, publishing
from previews.models import Card
from previews.publishing import Fields
from previews.shapes import CardImage, Picture, Status

# An image can sit in a long or paused queue. After this, healing lets the card go ahead of it.
PATIENCE = timedelta(seconds=15)


def choose(card: Card, page: Page, fields: Fields) -> None:
    """Write `fields` together with the image or, if that is on its way, ahead of it."""
    _try(card, page.images, fields | {"image_may_come": False})


def resume(card: Card, image: Image | None) -> None:
    """Go on with a card whose awaited image may have come to something."""
    candidates = card.page.images
    keys = [images.key_of(candidate.url, Purpose.CARD) for candidate in candidates]
    remaining = candidates[keys.index(card.awaited_image) :]
    _try(card, remaining, {}, image)


def resume_cards(image: Image, **kwargs: Any) -> None:
    if image.purpose == Purpose.CARD:
        for card in Card.objects.filter(awaited_image=image.key, awaited_image__gt=""):
            resume(card, image)


def picture_from(image: Image, candidate: ImageCandidate) -> Picture:
    shown = CardImage(
        image.path, image.width, image.height, candidate.alt, image.blurhash, image.color
    )
    return Picture(shown, image.key, image.source, candidate.source, image.spots, image.size)


def _try(
    card: Card, candidates: list[ImageCandidate], fields: Fields, first: Image | None = None
) -> None:
    spots = spots_of(card.url, *fields.get("visited", card.visited))
    for candidate in candidates:
        image, first = first, None
        if image is None:
            if blocklist.find([*spots, *spots_of(candidate.url)]):
                fields = fields | {"image_may_come": True}  # After a restore.
                continue
            image = images.request(candidate.url, not_before=card.forced_at)
        if image.lease:
            return _wait_for(image, card, fields)
        if image.is_usable:
            namings.name(image.key, card.key, spots)
            return _settle(card, fields, picture_from(image, candidate))
        if may_pass(image.failure, image.http_status):
            fields = fields | {"image_may_come": True}
    return _settle(card, fields, None)


def _wait_for(image: Image, card: Card, fields: Fields) -> None:
    waiting = fields | new_lease() | {"awaited_image": image.key, "status": Status.PENDING}
    if card.status == Status.READY:  # It keeps serving, with its old image.
        waiting["status"] = Status.READY
    is_overdue = timezone.now() - fields.get("checked_at", card.checked_at) > PATIENCE
    if image.is_delayed or is_overdue:
        waiting |= {"status": Status.READY, "image_may_come": True}
    if not publishing.publish(card, waiting):
        return
    # Had the image settled just before our write, its signal would have found no card.
    now = Image.find(image.key)
    if now is None or now.version != image.version:
        resume(card, now)


def _settle(card: Card, fields: Fields, picture: Picture | None) -> None:
    fields = fields | {"status": Status.READY, "picture": msgspec.to_builtins(picture)}
    if picture:
        fields["image_may_come"] = False
    elif fields.get("image_may_come", card.image_may_come):
        fields["fresh_until"] = timezone.now() + lifetimes.FAILURE
    before = card.chosen_picture
    if publishing.conclude(card, fields) and before and (not picture or picture.key != before.key):
        namings.retire([card.key], keep=picture.key if picture else None)
