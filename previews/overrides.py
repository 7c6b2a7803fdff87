"""Staff's corrections to cards. They have their own table, so they survive refreshes and sweeps."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone

from fetcher.extraction import clean_text
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_TITLE
from fetcher.failures import Failure
from fetcher.links import Link, digest, link_to
from fetcher.match_keys import match_key_of, match_keys_of, with_equivalents
from imaging import attachment, images, refusals
from imaging.attachment import Attachment, Referrer
from imaging.models import Image, Purpose
from imaging.refusals import Refusal
from moderation import targets
from moderation.change_feed import Mirror
from previews.card_data import CardData, Picture, Status
from previews.models import Card, Override
from previews.pipeline import choose_image

RULE = "override"
UNDECIDED = ("", Failure.BUSY)  # An image that a takedown keeps from being fetched is `busy` too.


class ActiveOverride(NamedTuple):
    """An override as each process keeps it in memory."""

    title: str
    description: str
    picture: Picture | None
    image_url: str = ""
    pk: int | None = None

    def apply_text(self, card: CardData, rule: str = RULE) -> None:
        if self.title:
            card.title, card.sources["title"] = self.title, rule
        if self.description:
            card.description, card.sources["description"] = self.description, rule
        if self.title and card.status == Status.PLAIN:
            card.status, card.reason, card.retryable = Status.READY.value, None, False
            card.http_status = None


def find(spots: list[str]) -> ActiveOverride | None:
    """The override for the first of these match keys that has one."""
    corrections = _mirror.get()
    if not corrections:
        return None
    return next(filter(None, map(corrections.get, with_equivalents(spots))), None)


def of_link(link: Link) -> QuerySet[Override]:
    """The link's overrides in any of its spellings, the newest first. Normally there is one."""
    is_same = Q(url_key=link.url_key)
    if link.shared_url:  # Some may have been stored before the site's spellings were merged.
        nearby = Override.objects.filter(targets.mentioning([targets.of_link(link.url)], "url"))
        rows = nearby.values_list("pk", "url")
        is_same |= Q(pk__in=[pk for pk, url in rows if link_to(url).url_key == link.url_key])
    return Override.objects.filter(is_same).order_by("-updated_at")


def own(link: Link) -> Override | None:
    """The override of the link itself, also one that was made under the other scheme."""
    return _row_for(match_keys_of(link.url)) or of_link(link).first()


def applying(link: Link) -> Override | None:
    """The override that the link's card shows: its own, or that of a link it redirects to."""
    stored = Card.objects.of_urls([link.url_key]).order_by("language")
    return own(link) or next(filter(None, (_row_for(card.spots) for card in stored)), None)


def refusal_of(override: Override) -> Refusal | None:
    """Why the override's image is not shown."""
    source = override.image_url
    return refusals.of(source, Image.find(images.key_of(source, Purpose.CARD))) if source else None


def save(link: Link, *, title: str = "", description: str = "", image_url: str = "") -> Override:
    """Create or update the link's override. `image_url` must already be parsed.

    The image shows once `adopt_image` finds it stored. Not for use inside a transaction,
    because it may start a fetch.
    """
    override = of_link(link).first() or Override()
    return update(override, link, title=title, description=description, image_url=image_url)


def update(
    override: Override, link: Link, *, title: str = "", description: str = "", image_url: str = ""
) -> Override:
    """Like `save`, for this very row, which moves if it was another link's."""
    if override.url_key != link.url_key:
        attachment.detach([_referrer_key(override)])
        override.url, override.url_key, override.picture = link.card_url, link.url_key, None
    override.title = clean_text(title, MAX_TITLE) or ""
    override.description = clean_text(description, MAX_DESCRIPTION) or ""
    if image_url != override.image_url or override.image_failure:
        override.image_url, override.picture, override.image_failure = image_url, None, ""
        attachment.detach([_referrer_key(override)])
    override.save()
    if image_url:  # The picture at that address may have been replaced.
        images.request(image_url, not_before=timezone.now())
    adopt_image(override)
    return override


def remove(override: Override) -> None:
    attachment.detach([_referrer_key(override)])
    override.delete()


def adopt_image(override: Override) -> None:
    """Attach the override's image if its fetch has ended, and start that fetch if needed."""
    if override.picture or override.image_failure not in UNDECIDED or not override.image_url:
        return
    _adopt(override, attachment.request(override.image_url, _referrer(override)))


def renew_image(spots: list[str]) -> None:
    """Fetch the image of the override for these match keys again, if it has one."""
    if (override := find(spots)) and override.image_url:
        images.request(override.image_url, not_before=timezone.now())


def image_of(spots: list[str]) -> Image | None:
    """The record of the image of the override for these match keys."""
    override = find(spots)
    source = override.image_url if override else ""
    return Image.find(images.key_of(source, Purpose.CARD)) if source else None


def adopt_settled_image(image: Image, **kwargs: Any) -> None:
    """Receives `imaging.saving.settled`, and gives the new copy to the overrides that use it."""
    if image.purpose == Purpose.CARD and image.source in _image_urls.get():
        for override in Override.objects.filter(image_url=image.source):
            _adopt(override, attachment.attach(image, _referrer(override)))


def catch_up(awaited: Iterable[Image]) -> None:
    """Make this process show what these images' fetches gave, whichever process saved them."""
    for image in filter(None, (Image.find(each.key) for each in awaited)):
        adopt_settled_image(image)
    _mirror.reload()


def adopt_images() -> None:
    """Poll for the images that overrides still wait for."""
    waiting = Override.objects.filter(picture__isnull=True, image_failure__in=UNDECIDED)
    for override in waiting.exclude(image_url=""):
        adopt_image(override)


def _row_for(spots: list[str]) -> Override | None:
    active = find(spots)
    return Override.objects.filter(pk=active.pk).first() if active and active.pk else None


def _adopt(override: Override, result: Attachment) -> None:
    outcome = choose_image.stored_picture(result, RULE), result.failure
    if not result.is_pending and outcome != (override.picture, override.image_failure):
        override.picture, override.image_failure = outcome
        override.save(update_fields=["picture", "image_failure"])


def _referrer(override: Override) -> Referrer:
    return Referrer(_referrer_key(override), match_keys_of(override.url))


def _referrer_key(override: Override) -> str:
    return digest(f"override {override.url}")


def _load() -> dict[str, ActiveOverride]:
    return {
        key: ActiveOverride(
            row.title,
            row.description,
            msgspec.convert(row.picture, Picture) if row.picture else None,
            row.image_url,
            row.pk,
        )
        for row in Override.objects.order_by("updated_at")  # Of two spellings, the newer wins.
        for key in with_equivalents([match_key_of(row.url)])
    }


_mirror = Mirror(Override.topic, _load)
_image_urls = Mirror(
    Override.topic, lambda: set(Override.objects.values_list("image_url", flat=True))
)
