"""Making, changing and deleting links. The API, the admin and beat all come through here."""

from collections.abc import Sequence
from typing import Unpack

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from backends.web.problems import Problem
from moderation.models import Account
from shortlinks import codes, validation
from shortlinks.cards import owner_image
from shortlinks.errors import InvalidLink
from shortlinks.models import ShortLink, Tally, Total
from shortlinks.redirect import cached_link
from shortlinks.validation import LinkInput

MAX_TRIES = 100  # A try fails on a code that is taken, and the next one uses a new code.
EMPTIED = (
    "account url title tag_text expires_at pinned idle_since "
    "imported_from imported_clicks imported_bot_clicks "
    "card_title card_description card_image_url card_picture card_image_failure awaited_image"
).split()


def create(account: Account, **wishes: Unpack[LinkInput]) -> ShortLink:
    """`create(account, url=…)`. Raises `InvalidLink`, whose text names the cause."""
    return LinkBatch(account, [wishes]).save()[0]


class LinkBatch:
    """A batch of links that are created together or not at all.

    Validation and code generation happen first, so that they need no transaction.
    """

    def __init__(self, account: Account, wanted: Sequence[LinkInput]) -> None:
        self._size = len(wanted)
        self._links = [self._draft(account, wishes, place) for place, wishes in enumerate(wanted)]
        self._generated = [link for link in self._links if not link.code]
        # Sorted, so that two batches with the same codes cannot deadlock.
        self._custom = sorted((link for link in self._links if link.code), key=lambda x: x.name)
        self._refuse_repeats()
        _assign_codes(self._generated)

    def save(self) -> list[ShortLink]:
        for _ in range(MAX_TRIES):
            try:
                self._insert()
            except IntegrityError:
                if not self._avoid_taken_codes():
                    raise
            else:
                return self._links
        raise Problem(503, "No free code was found. After a restore, run advance_codes.")

    def _insert(self) -> None:
        with transaction.atomic():
            ShortLink.objects.bulk_create([*self._custom, *self._generated])
            # Nobody can have asked for a generated code, so there is no cached miss for it.
            cached_link.announce(self._custom)
            owner_image.adopt_on_commit(self._links)

    def _avoid_taken_codes(self) -> bool:
        """Replace generated codes that are taken, and say if any were. A custom one raises."""
        found = ShortLink.objects.named(link.name for link in self._links)
        for link in self._links:
            link.pk = None  # It may have got one before the insert was rolled back.
        taken = set(found.values_list("domain", "code"))
        for link in self._custom:
            if link.name in taken:
                raise _code_taken(f"The code {link.code} is taken, or once was.")
        taken |= {link.name for link in self._custom}
        clashing = [link for link in self._generated if link.name in taken]
        _assign_codes(clashing)
        return bool(clashing)

    def _refuse_repeats(self) -> None:
        for link, following in zip(self._custom, self._custom[1:], strict=False):
            if link.name == following.name:
                raise _code_taken(f"The code {link.code} is asked for twice.")

    def _draft(self, account: Account, wishes: LinkInput, place: int) -> ShortLink:
        try:
            return validation.draft(account, {"url": "", **wishes})
        except InvalidLink as refusal:
            if self._size > 1:
                refusal.detail = f"{place}.{refusal.culprit}: {refusal.detail}"
            raise


def edit(link_id: int, wishes: LinkInput) -> None:
    with transaction.atomic():
        link = ShortLink.objects.live().select_for_update().filter(pk=link_id).first()
        if link is None:
            raise Problem(404, "The link has been deleted.")
        image_before = link.card_image_url
        validation.amend(link, wishes)
        if link.card_image_url != image_before:
            owner_image.release_images([link.pk])
        link.revision += 1
        link.active_at, link.idle_since = timezone.now(), None
        link.save()
        cached_link.announce([link])
        owner_image.adopt_on_commit([link])


def delete(links: QuerySet[ShortLink]) -> int:
    """Empty the links, leaving tombstones that answer 410. Returns how many."""
    emptied = {name: ShortLink._meta.get_field(name).get_default() for name in EMPTIED}  # type: ignore[union-attr]
    with transaction.atomic():
        live = ShortLink.objects.live().filter(pk__in=links.values("pk")).order_by("pk")
        ids = list(live.select_for_update().values_list("pk", flat=True))
        rows = ShortLink.objects.filter(pk__in=ids)
        owner_image.release_images(rows.exclude(card_image_url="").values_list("pk", flat=True))
        rows.update(**emptied, deleted_at=timezone.now(), revision=F("revision") + 1)
        cached_link.announce(rows.only("domain", "code", "revision"))
        for counts in (Total, Tally):
            counts.objects.filter(link__in=ids).delete()
    return len(ids)


def _assign_codes(links: list[ShortLink]) -> None:
    for link, code in zip(links, codes.generate(len(links)), strict=True):
        link.code = code


def _code_taken(detail: str) -> InvalidLink:
    return InvalidLink("code", detail, "code_taken", 409)
