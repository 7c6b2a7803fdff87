"""Choosing a card's image: the first of its candidates that gives a usable copy."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, cast

import msgspec
from django.utils import timezone

from backends.db import single_row
from backends.db.leases import new_lease
from backends.queues import Priority
from fetcher.extraction.addresses import parts_of
from fetcher.extraction.page import ImageCandidate, Page
from fetcher.match_keys import match_keys_of
from imaging import attachment, images
from imaging.attachment import Attachment, Referrer
from imaging.models import Image, Purpose
from moderation import blocklist
from moderation.models import Change
from previews import card_cache, lifetimes
from previews.card_data import CardImage, Picture, Status
from previews.models import Card
from previews.pipeline import publish
from previews.pipeline.publish import Fields

# An image can sit in a long or paused queue. After this, `heal` publishes the card without it.
PATIENCE = timedelta(seconds=15)
RETRY_POLL = timedelta(seconds=5)  # How often a retry polls for the result of its fetch.
RETRY_BATCH = 200

NO_RETRY: Fields = {"image_may_come": False, "image_retry_at": None}


@dataclass
class _Search:
    """The outcome of trying a card's image candidates."""

    picture: Picture | None = None
    awaited: Image | None = None
    met_outage: bool = False
    met_takedown: bool = False

    @property
    def may_come(self) -> bool:
        return self.met_outage or self.met_takedown


def choose(card: Card, page: Page, fields: Fields) -> None:
    """Save `fields` with the card's image. If that is still being fetched, save them first."""
    _try(card, page.images, fields | NO_RETRY)


def resume(card: Card, image: Image | None) -> None:
    """Continue choosing from the image that the card waits for, whose fetch may have ended."""
    candidates = card.page.images
    keys = [images.key_of(candidate.url, Purpose.CARD) for candidate in candidates]
    remaining = candidates[keys.index(card.awaited_image) :]
    _try(card, remaining, {}, image)


def resume_cards(image: Image, **kwargs: Any) -> None:
    """Receives `imaging.saving.settled`, and resumes the cards that wait for the image."""
    if image.purpose == Purpose.CARD:
        for card in map(Card.find, single_row.keys_with(Card, "awaited_image", image.key)):
            if card and card.awaited_image == image.key:
                resume(card, image)


def retry_missing() -> None:
    """Retry the images that failed temporarily, without fetching their pages."""
    due = Card.objects.filter(image_retry_at__lte=timezone.now(), lease="")
    for card in due.order_by("image_retry_at")[:RETRY_BATCH]:
        _retry(card)


def picture_from(image: Image, candidate: ImageCandidate) -> Picture:
    shown = CardImage(
        image.path, image.width, image.height, candidate.alt, image.blurhash, image.color
    )
    return Picture(shown, image.key, image.source, candidate.source, image.spots, image.size)


def stored_picture(result: Attachment, rule: str) -> dict[str, Any] | None:
    """The JSON to store for an image that a person chose. None unless it is attached."""
    if not result.is_attached:
        return None
    picture = picture_from(result.image, ImageCandidate(result.image.source, rule))
    return cast(dict[str, Any], msgspec.to_builtins(picture))


def _try(
    card: Card, candidates: list[ImageCandidate], fields: Fields, first: Image | None = None
) -> None:
    found = _search(card, candidates, fields.get("visited", card.visited), first=first)
    if found.may_come:
        fields = fields | {"image_may_come": True}
    if found.awaited:
        _wait_for(found.awaited, card, fields)
    else:
        _settle(card, fields, found.picture)


def _search(
    card: Card,
    candidates: list[ImageCandidate],
    visited: list[str],
    *,
    first: Image | None = None,
    priority: Priority = Priority.HEAD,
) -> _Search:
    """Try candidates until one is attached or pending. `first` is the first one's row, if read."""
    match_keys = match_keys_of(card.url, *visited)
    origin = parts_of(visited[-1] if visited else card.url).origin
    found, referrer = _Search(), Referrer(card.key, match_keys, f"{origin}/")
    for candidate in candidates:
        if first is not None:
            result, first = attachment.attach(first, referrer), None
        elif blocklist.find([*match_keys, *match_keys_of(candidate.url)]):
            found.met_takedown = True
            continue
        else:
            result = attachment.request(
                candidate.url, referrer, not_before=card.forced_at, priority=priority
            )
        if result.is_pending:
            found.awaited = result.image
            break
        if result.is_attached:
            found.picture = picture_from(result.image, candidate)
            break
        found.met_outage |= result.is_retryable
    return found


def _retry(card: Card) -> None:
    """Retry one card's image. The card is not leased, so a refresh of its page is never blocked."""
    now = timezone.now()
    is_fresh = card.fresh_until is not None and card.fresh_until > now
    if not (is_fresh and card.image_may_come and card.status == Status.READY):
        return _retry_at(card, None)  # The next fetch of the page looks for the image.
    found = _search(card, card.page.images, card.visited, priority=Priority.BACKGROUND)
    if found.awaited:
        return _retry_at(card, now + RETRY_POLL)
    if found.may_come and not found.picture:
        # Checking a takedown costs no fetch, so that pause does not grow.
        age = now - card.fetched_at if found.met_outage and card.fetched_at else timedelta()
        return _retry_at(card, now + lifetimes.image_pause(age))
    if publish.publish(card, NO_RETRY | {"picture": msgspec.to_builtins(found.picture)}):
        Change.announce(card_cache.TOPIC, card.key)  # Other caches hold the old card as fresh.
    return None


def _retry_at(card: Card, moment: datetime | None) -> None:
    """Schedule the next retry. The row keeps its version, so concurrent writes still succeed."""
    Card.objects.filter(key=card.key, version=card.version).update(image_retry_at=moment)


def _wait_for(image: Image, card: Card, fields: Fields) -> None:
    waiting = fields | new_lease() | {"awaited_image": image.key, "status": Status.PENDING}
    if card.status == Status.READY:  # It is still served, with its old image.
        waiting["status"] = Status.READY
    is_overdue = timezone.now() - fields.get("checked_at", card.checked_at) > PATIENCE
    if image.is_delayed or is_overdue:
        waiting |= {"status": Status.READY, "image_may_come": True}
    if not publish.publish(card, waiting):
        return
    # Check again: if the fetch ended just before our write, its signal found no waiting card.
    latest = Image.find(image.key)
    if latest is None or latest.version != image.version:
        resume(card, latest)


def _settle(card: Card, fields: Fields, picture: Picture | None) -> None:
    fields = fields | {"status": Status.READY, "picture": msgspec.to_builtins(picture)}
    if picture:
        fields |= NO_RETRY
    elif fields.get("image_may_come", card.image_may_come):
        fields["image_retry_at"] = timezone.now() + lifetimes.FAILURE
    before = card.chosen_picture
    if publish.conclude(card, fields) and before and (not picture or picture.key != before.key):
        attachment.detach([card.key], keep=picture.key if picture else None)
