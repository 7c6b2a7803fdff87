"""The images that owners choose for their links' cards. They go through our image pipeline."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from backends.db import single_row
from backends.db.leases import new_token
from backends.errors import RateLimited
from backends.queues import Priority
from fetcher.links import digest
from imaging import attachment, images
from imaging.attachment import Referrer
from imaging.models import Image
from moderation.accounts import quotas
from previews.pipeline import choose_image
from shortlinks import destinations
from shortlinks.models import ShortLink
from shortlinks.redirect import cached_link

RULE = "owner"
STARTED_AT_ONCE = 20  # Beat starts the rest, so that a large batch is answered quickly.
BATCH = 200


def adopt_on_commit(links: Iterable[ShortLink]) -> None:
    """Start on these links' images once the transaction commits."""

    def start() -> None:
        for link in waiting:
            adopt(link)

    if waiting := [link for link in links if link.awaited_image][:STARTED_AT_ONCE]:
        transaction.on_commit(start, robust=True)


def adopt(link: ShortLink) -> None:
    """Attach the link's image if its fetch has ended, and start that fetch if needed."""
    image = Image.find(link.awaited_image)
    # A failure from before the link's last edit is tried again: its owner may have mended it.
    not_before = link.active_at if image and image.failure else None
    if image is None or (not image.lease and images.is_due(image, not_before)):
        if not _may_fetch(link):
            return
        image = images.request(link.card_image_url, not_before=not_before, priority=Priority.USER)
    if not image.lease:
        _settle(link.pk, image)


def adopt_waiting() -> None:
    """Poll for the images that links still wait for."""
    # In random order, so that one account which is over its limit cannot hold up the others.
    for link in _waiting().select_related("account").order_by("?")[:BATCH]:
        adopt(link)


def adopt_settled_image(image: Image, **kwargs: Any) -> None:
    """Receives `imaging.saving.settled`, and updates the links that wait for the image."""
    if not image.lease:
        for link_id in single_row.keys_with(ShortLink, "awaited_image", image.key):
            _settle(link_id, image)


def release_images(link_ids: Iterable[int]) -> None:
    attachment.detach([_referrer_key(link_id) for link_id in link_ids])


def _waiting() -> QuerySet[ShortLink]:
    return ShortLink.objects.filter(awaited_image__gt="")


def _may_fetch(link: ShortLink) -> bool:
    """Charge the link's account for a fetch. False if it is over its rate limit."""
    try:
        quotas.charge(quotas.fetch_limits(link.account) if link.account else [], new_token())
    except RateLimited:
        return False
    return True


@transaction.atomic
def _settle(link_id: int, image: Image) -> None:
    link = _waiting().select_for_update().filter(pk=link_id, awaited_image=image.key).first()
    if link is None:
        return
    result = attachment.attach(
        image, Referrer(_referrer_key(link.pk), [destinations.spot(link.url)])
    )
    if result.is_attached:
        link.card_picture = choose_image.stored_picture(result, RULE)
    else:
        link.card_image_failure = result.failure
    link.awaited_image = ""
    link.revision += 1
    link.save()
    cached_link.announce([link])


def _referrer_key(link_id: int) -> str:
    return digest(f"short link {link_id}")
