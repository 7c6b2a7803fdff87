"""Making, changing and deleting links. The API, the admin and beat all come through here."""

import copy
import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Unpack

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from backends.web.problems import Problem
from moderation.accounts import usage
from moderation.audit import Actor
from moderation.models import Account, Action
from shortlinks import codes, validation
from shortlinks.cards import owner_image
from shortlinks.clicks import summaries
from shortlinks.editing import history, passwords, reservations, reuse, snapshots
from shortlinks.errors import InvalidLink
from shortlinks.models import SETTINGS, ShortLink, Tally, Total
from shortlinks.redirect import cached_link
from shortlinks.validation import LinkInput

MAX_TRIES = 100  # A try fails on a code that is taken, and the next one uses a new code.
MAX_PASSWORDS = 20  # Different ones in a batch. Each takes a good part of a second to hash.
EMPTIED = [
    *SETTINGS,
    *"account idle_since visits_used imported_from imported_clicks imported_bot_clicks".split(),
    *"card_picture card_image_failure awaited_image redirects".split(),
]

# Sent in the transaction that makes the change, with `kind` (created, updated or deleted) and
# `links`. Deleted links are given as they were.
changed = Signal()


def create(account: Account, **wishes: Unpack[LinkInput]) -> ShortLink:
    """`create(account, url=…)`. Raises `InvalidLink`, whose text names the cause."""
    return LinkBatch(account, [wishes]).save()[0]


class LinkBatch:
    """A batch of links that are created together or not at all.

    Validation and code generation happen first, so that they need no transaction.
    """

    def __init__(
        self, account: Account, wanted: Sequence[LinkInput], actor: Actor | None = None
    ) -> None:
        if len({wishes.get("password") or "" for wishes in wanted} - {""}) > MAX_PASSWORDS:
            detail = f"One request may set at most {MAX_PASSWORDS} different passwords."
            raise InvalidLink("password", detail)
        self._account, self._wanted, self._actor = account, wanted, actor
        self._hash_of = functools.cache(passwords.hash_of)
        self._reservations = reservations.Reservations()
        drafts = [self._draft(wishes, place) for place, wishes in enumerate(wanted)]
        self._results = reuse.within_batch(drafts, wanted)
        self._links = [
            link for link, draft in zip(self._results, drafts, strict=True) if link is draft
        ]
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
                return self._results
        raise Problem(503, "No free code was found. After a restore, run advance_codes.")

    def _insert(self) -> None:
        with transaction.atomic():
            if any(wishes.get("reuse") for wishes in self._wanted):
                self._reuse_stored_links()
            ShortLink.objects.bulk_create([*self._custom, *self._generated])
            # Nobody can have asked for a generated code, so there is no cached miss for it.
            cached_link.announce(self._custom)
            owner_image.adopt_on_commit(self._links)
            history.record(self._actor, Action.ADD, self._links)
            notify("created", self._links)

    def _reuse_stored_links(self) -> None:
        """Put the account's equal links in the place of the drafts that ask for them."""
        self._results = reuse.from_table(self._account, self._results, self._wanted)
        still_new = set(map(id, self._results))
        for drafts in (self._links, self._custom, self._generated):
            drafts[:] = [link for link in drafts if id(link) in still_new]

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

    def _draft(self, wishes: LinkInput, place: int) -> ShortLink:
        try:
            wishes = validation.hashed({"url": "", **wishes}, self._hash_of)
            link = validation.draft(self._account, wishes)
            self._reservations.check(link)
        except InvalidLink as refusal:
            if len(self._wanted) > 1:
                refusal.detail = f"{place}.{refusal.culprit}: {refusal.detail}"
            raise
        return link


def edit(
    link_id: int, wishes: LinkInput, *, snapshot: str = "", actor: Actor | None = None
) -> list[str]:
    """Apply the input, and return the names of the settings that it changed.

    With the `snapshot` that a form was opened with, edits that others made since then are kept.
    Raises `StaleEdit` if this one clashes with them.
    """
    wishes = validation.hashed(wishes)
    with transaction.atomic():
        link = ShortLink.objects.live().select_for_update().filter(pk=link_id).first()
        if link is None:
            raise Problem(404, "The link has been deleted.")
        return _apply(link, snapshots.own_edits(link, wishes, snapshot), actor)


@transaction.atomic
def edit_many(
    links: QuerySet[ShortLink],
    wishes_for: Callable[[ShortLink], LinkInput],
    actor: Actor | None = None,
) -> dict[ShortLink, list[str]]:
    """Edit all of the links or none. Returns those that changed, each with what `edit` returns."""
    edits = {link: _apply(link, wishes_for(link), actor) for link in _locked(links)}
    return {link: names for link, names in edits.items() if names}


@transaction.atomic
def delete(links: QuerySet[ShortLink], actor: Actor | None = None) -> int:
    """Empty the links, leaving tombstones that answer 410. Returns how many."""
    if not (doomed := _locked(links)):
        return 0
    ids = [link.pk for link in doomed]
    history.record(actor, Action.DELETE, doomed)
    notify("deleted", doomed)
    owner_image.release_images(link.pk for link in doomed if link.card_image_url)
    emptied = {name: ShortLink._meta.get_field(name).get_default() for name in EMPTIED}  # type: ignore[union-attr]
    rows = ShortLink.objects.filter(pk__in=ids)
    with summaries.recounting(ids):
        for counts in (Total, Tally):
            counts.objects.filter(link__in=ids).delete()
    rows.update(
        **emptied,
        former_account=F("account"),
        deleted_at=timezone.now(),
        revision=F("revision") + 1,
    )
    cached_link.announce(rows.only("domain", "code", "revision"))
    return len(ids)


def notify(kind: str, links: list[ShortLink]) -> None:
    """Send `changed`, unless there are no links. New ones count as usage."""
    if links:
        changed.send(ShortLink, kind=kind, links=links)
    if kind == "created":
        for owner, count in Counter(link.account_id for link in links if link.account_id).items():
            transaction.on_commit(functools.partial(usage.count, "links", owner, count))


def _locked(links: QuerySet[ShortLink]) -> list[ShortLink]:
    """Lock the live ones among the links, in an order that cannot deadlock."""
    live = ShortLink.objects.live().filter(pk__in=links.values("pk"))
    return list(live.order_by("pk").select_for_update())


def _apply(link: ShortLink, wishes: LinkInput, actor: Actor | None) -> list[str]:
    before = copy.copy(link)
    validation.amend(link, wishes)
    columns = [name for name in SETTINGS if getattr(link, name) != getattr(before, name)]
    if "card_image_url" in columns:
        owner_image.release_images([link.pk])
    link.revision += 1
    link.active_at, link.idle_since = timezone.now(), None
    with summaries.recounting([link.pk] if "tag_text" in columns else []):
        link.save()
    cached_link.announce([link])
    owner_image.adopt_on_commit([link])
    if columns:
        history.record(actor, Action.CHANGE, [link], columns)
        notify("updated", [link])
    return [SETTINGS[name] for name in columns]


def _assign_codes(links: list[ShortLink]) -> None:
    for link, code in zip(links, codes.generate(len(links)), strict=True):
        link.code = code


def _code_taken(detail: str) -> InvalidLink:
    return InvalidLink("code", detail, "code_taken", 409)
