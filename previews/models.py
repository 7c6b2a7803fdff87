from collections.abc import Collection, Iterable
from typing import Any, Self

import msgspec
from django.db import models
from django.db.models import Q
from django.utils import timezone

from backends.db.leases import LeasedRow
from backends.db.term_index import TermIndex, terms_field
from backends.queues import Priority
from fetcher import urls
from fetcher.extraction.page import EDITION, MAX_DESCRIPTION, MAX_TITLE, Page
from fetcher.failures import NOT_LISTENING, Failure
from fetcher.jobs.messages import FetchResult, FetchState, Validators
from fetcher.links import Link
from fetcher.match_keys import match_keys_of, terms_of
from moderation.fetch_gate import FetchRequest
from moderation.models.changes import Mirrored
from previews import packing
from previews.card_data import Picture, Status

CARD_INDEX = TermIndex("previews_card", "key")


class CardQuerySet(models.QuerySet["Card"]):
    def of_urls(self, url_keys: Collection[str]) -> Self:
        """The cards of these URLs, in all languages. Without one, a card's key is its URL's."""
        return self.filter(Q(key__in=url_keys) | Q(url_key__in=url_keys, language__gt=""))


class Card(LeasedRow):
    """What we know of one link in one language. Takedowns and overrides apply when it is read.

    `write` stores a card compactly, and reading it undoes that. So in SQL, `url_key` is empty
    where it equals `key`, as are `address` and the entries of `visited` where they equal `url`, and
    `packed` stands for the fields that `packing` names. A column that is not empty counts, so rows
    from before `packed` read the same.
    """

    url = models.TextField(help_text="The standard form.")
    url_key = models.CharField(max_length=32, help_text="Shared by all languages.")
    language = models.CharField(max_length=3, blank=True)
    address = models.TextField(help_text="What goes on the wire.")
    domain = models.CharField(max_length=253)
    final_domain = models.CharField(max_length=253, blank=True, help_text="If it is another.")

    status = models.CharField(max_length=8, choices=Status.choices, default=Status.PENDING)
    visited = models.JSONField(default=list, help_text="The address and its redirects.")
    terms = terms_field()  # See `terms_with`.
    content = models.JSONField(default=dict, help_text="A Page, less its layers.")
    layers = models.TextField(blank=True, help_text="JSON as text, because jsonb reorders keys.")
    picture = models.JSONField(null=True, blank=True)
    validators = models.JSONField(null=True, blank=True)
    packed = models.BinaryField(null=True)
    fetched_at = models.DateTimeField(null=True, blank=True)
    fresh_until = models.DateTimeField(null=True, blank=True)
    wants_sections = models.BooleanField(
        default=False, db_default=False, help_text="Its fetches also read its sections."
    )

    # The latest attempt. After a temporary failure the content is older than these.
    checked_at = models.DateTimeField(default=timezone.now, db_index=True)
    failure = models.CharField(max_length=32, choices=Failure.choices(), blank=True)
    detail = models.CharField(max_length=300, blank=True)
    http_status = models.PositiveSmallIntegerField(default=0)
    fetch_seconds = models.FloatField(default=0)
    image_may_come = models.BooleanField(default=False)
    image_retry_at = models.DateTimeField(null=True, blank=True)

    # Set only during a fetch: when a refresh was forced, and the key of the image it waits for.
    forced_at = models.DateTimeField(null=True, blank=True)
    awaited_image = models.CharField(max_length=32, blank=True)

    objects = CardQuerySet.as_manager()

    class Meta(LeasedRow.Meta):
        indexes = [
            *LeasedRow.Meta.indexes,
            models.Index(fields=["url_key"], condition=Q(language__gt=""), name="card_in_language"),
            models.Index(
                fields=["awaited_image"],
                condition=Q(awaited_image__gt=""),
                name="card_awaits",
            ),
            models.Index(
                fields=["final_domain"],
                condition=Q(final_domain__gt=""),
                name="card_leads_to",
            ),
            models.Index(fields=["domain", "checked_at"], name="card_of_site"),
            models.Index(
                fields=["failure", "checked_at"],
                condition=Q(failure__gt=""),
                name="card_failed",
            ),
            models.Index(
                fields=["image_retry_at"],
                condition=Q(image_retry_at__isnull=False),
                name="card_retries_image",
            ),
        ]

    def __str__(self) -> str:
        return self.url

    @classmethod
    def from_db(cls, *args: Any, **kwargs: Any) -> Self:
        card = super().from_db(*args, **kwargs)
        loaded = vars(card)
        if packed := loaded.get("packed"):
            for name, value in packing.unpack(packed).items():
                loaded[name] = loaded.get(name) or value
            card.packed = None  # So that a plain `save` leaves nothing outdated in it.
        if loaded.get("address") == "":
            card.address = card.url
        if loaded.get("url_key") == "":
            card.url_key = card.key
        if "visited" in loaded:
            card.visited = [hop or card.url for hop in card.visited]
        return card

    def refresh_from_db(
        self,
        using: str | None = None,
        fields: Iterable[str] | None = None,
        from_queryset: Any = None,
    ) -> None:
        """Also loads a deferred field, which may be in `packed`."""
        wanted = None if fields is None else set(fields)
        if wanted and not wanted.isdisjoint(packing.EMPTY):
            wanted |= {"packed", *packing.EMPTY}
        super().refresh_from_db(using, wanted, from_queryset)

    def as_stored(self, fields: dict[str, Any]) -> dict[str, Any]:
        stored = dict(fields)
        if self._state.adding and self.url_key == self.key:
            stored["url_key"] = ""
        if fields.get("address") == self.url:
            stored["address"] = ""
        if "visited" in fields:
            stored["visited"] = ["" if hop == self.url else hop for hop in fields["visited"]]
        if packing.EMPTY.keys() & fields:
            values = {name: fields.get(name, getattr(self, name)) for name in packing.EMPTY}
            stored |= packing.EMPTY | {"packed": packing.pack(values)}
        return stored

    @classmethod
    def new(cls, link: Link) -> Self:
        card = cls(
            key=link.key,
            url=link.card_url,
            url_key=link.url_key,
            language=link.language,
            address=link.address,
            domain=urls.domain_at(link.card_url),
        )
        card.terms = card.terms_with([])
        return card

    def terms_with(self, visited: list[str]) -> list[str]:
        """The index terms of the match keys that `url_key` does not find: mostly, the redirects."""
        plain = self.url.partition("://")[2]
        return terms_of(spot for spot in match_keys_of(self.url, *visited) if spot != plain)

    @property
    def link(self) -> Link:
        return Link(self.url, self.address, self.language)

    @property
    def spots(self) -> list[str]:
        """The match keys of the link and its redirects."""
        return match_keys_of(self.url, *self.visited)

    @property
    def is_not_listening(self) -> bool:
        """Whether the card is plain because its own host, before any redirect, did not answer."""
        is_first_hop = len(self.visited) == 1
        return (
            self.status == Status.PLAIN and is_first_hop and self.detail.startswith(NOT_LISTENING)
        )

    @property
    def page(self) -> Page:
        return msgspec.convert(self.content, Page)

    @property
    def chosen_picture(self) -> Picture | None:
        return msgspec.convert(self.picture, Picture) if self.picture else None

    def fetch_request(
        self, priority: Priority, state: FetchState | None = None, so_far: FetchResult | None = None
    ) -> FetchRequest:
        """A request for the page, conditional if the card has validators."""
        is_current = self.validators and self.validators.get("edition") == EDITION
        validators = msgspec.convert(self.validators, Validators) if is_current else None
        state = state or FetchState(self.address)
        return FetchRequest(
            "page", state, priority, self.language, validators, so_far, self.wants_sections
        )


class Override(Mirrored):
    """Values that staff set in place of a page's own, in all languages and through redirects."""

    topic = "overrides"

    url = models.TextField()
    url_key = models.CharField(max_length=32, unique=True, editable=False)
    title = models.CharField(max_length=MAX_TITLE, blank=True)
    description = models.TextField(max_length=MAX_DESCRIPTION, blank=True)
    image_url = models.TextField("image address", blank=True)
    picture = models.JSONField(null=True, blank=True, editable=False)
    image_failure = models.CharField(
        max_length=32, choices=Failure.choices(), blank=True, editable=False
    )
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.url


Override.announce_deletions()


class DomainHealth(models.Model):
    """The totals of one day's fetches of one site."""

    day = models.DateField()
    domain = models.CharField("site", max_length=253)
    fetches = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    reasons = models.JSONField(default=dict, help_text="The failures, counted by reason.")
    milliseconds = models.PositiveBigIntegerField(default=0)
    slow = models.PositiveIntegerField(default=0)
    redirected = models.PositiveIntegerField(default=0)
    malformed = models.PositiveIntegerField(default=0)
    repeats = models.PositiveIntegerField(default=0, help_text="Pages with another page's image.")
    repeated_image = models.CharField(max_length=32, blank=True, help_text="The latest one's key.")

    class Meta:
        verbose_name = verbose_name_plural = "domain health"
        default_permissions = ["view"]
        constraints = [models.UniqueConstraint(fields=["domain", "day"], name="health_once_a_day")]
        indexes = [
            models.Index(fields=["day", "failures", "id"], name="health_failures"),
            *(
                models.Index(
                    fields=["day", name, "id"],
                    condition=Q((f"{name}__gt", 0)),
                    name=f"health_{name}",
                )
                for name in ("slow", "redirected", "malformed", "repeats")
            ),
        ]

    def __str__(self) -> str:
        return f"{self.domain} on {self.day}"
