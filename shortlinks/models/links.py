import unicodedata
from collections.abc import Iterable
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.db.models.expressions import CombinedExpression
from django.db.models.functions import Coalesce
from django.utils import timezone

from moderation import blocklist
from moderation.models import Account
from shortlinks import destinations, hosts
from shortlinks.hosts import Name
from shortlinks.models import search

TAG_SEPARATOR = "|"

# The columns that an owner sets, each with its name in messages and in the audit trail.
SETTINGS = {
    "url": "target",
    "title": "title",
    "tag_text": "tags",
    "enabled": "enabled",
    "starts_at": "start",
    "expires_at": "expiry",
    "max_visits": "visit limit",
    "fallback_url": "fallback",
    "password_hash": "password",
    "rules": "rules",
    "split": "split",
    "forward_query": "forward query",
    "merge_query": "merge query",
    "pinned": "pinned",
    "card_title": "card title",
    "card_description": "card description",
    "card_image_url": "card image",
}


class State(models.TextChoices):
    LIVE = "live"
    DISABLED = "disabled"
    SCHEDULED = "scheduled"
    EXPIRED = "expired"
    USED_UP = "used_up", "Used up"
    TAKEN_DOWN = "taken_down", "Taken down"
    IDLE = "idle", "Idle, to be removed"


class TargetStart(models.Func):
    """The start of a target, short enough to index. SQLite needs the length as a literal."""

    LENGTH = 200
    template = f"SUBSTR(%(expressions)s, 1, {LENGTH})"
    output_field = models.TextField()


class ShortLinkQuerySet(models.QuerySet["ShortLink"]):
    def live(self) -> Self:
        return self.filter(deleted_at=None)

    def ever_of(self, account: Account) -> Self:
        """The account's links, with those that it has deleted."""
        return self.filter(Q(account=account) | Q(former_account=account))

    def named(self, names: Iterable[Name]) -> Self:
        """The links with these (domain, code) pairs."""
        codes: dict[str, list[str]] = {}
        for domain, code in names:
            codes.setdefault(domain, []).append(code)
        each = [Q(domain=domain, code__in=codes[domain]) for domain in codes]
        return self.filter(Q(*each, _connector=Q.OR)) if each else self.none()

    def with_clicks(self) -> Self:
        def total(name: str) -> CombinedExpression:
            counted = Coalesce(f"total__{name}", 0, output_field=models.BigIntegerField())
            return F(f"imported_{name}") + counted

        return self.annotate(
            clicks=total("clicks"),
            bot_clicks=total("bot_clicks"),
            last_clicked_at=F("total__last_clicked_at"),
        )

    def tagged(self, tag: str) -> Self:
        text = joined_tags([unicodedata.normalize("NFC", tag)])
        return self.filter(search.INDEX.containing(text), tag_text__icontains=text)

    def mentioning(self, text: str) -> Self:
        """The links that have every word of the text, and the one whose address it is."""
        return self.filter(search.matching(text))

    def in_state(self, state: str) -> Self:
        """The links whose settings put them in this state. Takedowns are not considered."""
        now = timezone.now()
        found = self
        for each, condition in (
            (State.DISABLED, Q(enabled=False)),
            (State.EXPIRED, Q(expires_at__lte=now)),
            (State.USED_UP, Q(max_visits__lte=F("visits_used"))),
            (State.SCHEDULED, Q(starts_at__gt=now)),
            (State.IDLE, Q(idle_since__isnull=False)),
        ):
            if each == state:
                return found.filter(condition)
            found = found.exclude(condition)
        return found if state == State.LIVE else self.none()


class ShortLink(models.Model):
    """A deleted link keeps its row, emptied, so that its code can never be given out again."""

    account = models.ForeignKey(
        Account, models.PROTECT, null=True, related_name="short_links", db_index=False
    )
    domain = models.CharField(max_length=253, blank=True, help_text="Empty for the main host.")
    code = models.CharField(max_length=100)
    url = models.TextField("target")
    title = models.TextField(blank=True, help_text="A note for the owner. Visitors do not see it.")
    tag_text = models.TextField(blank=True)
    forward_query = models.BooleanField(
        default=False, help_text="Append the visitor's query string to the target."
    )
    pinned = models.BooleanField(default=False, help_text="Keep it though nobody opens it.")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)
    former_account = models.ForeignKey(
        Account,
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
        help_text="Of a deleted link, so that the account's export holds its code.",
    )
    revision = models.PositiveIntegerField(default=1)

    enabled = models.BooleanField(default=True, db_default=True)
    starts_at = models.DateTimeField(null=True, blank=True)
    max_visits = models.BigIntegerField(null=True, blank=True)
    visits_used = models.BigIntegerField(default=0, db_default=0)
    fallback_url = models.TextField("fallback", blank=True, default="", db_default="")
    password_hash = models.CharField(max_length=256, blank=True, default="", db_default="")
    rules = models.JSONField(blank=True, default=list, db_default=[])
    split = models.JSONField(blank=True, default=list, db_default=[])
    merge_query = models.BooleanField(default=False, db_default=False)

    imported_from = models.CharField(max_length=253, blank=True, help_text="Its former host.")
    imported_clicks = models.BigIntegerField(default=0)
    imported_bot_clicks = models.BigIntegerField(default=0)

    active_at = models.DateTimeField(
        default=timezone.now, help_text="Its last edit, or the last click that a sweep has seen."
    )
    idle_since = models.DateTimeField(null=True, blank=True)

    card_title = models.TextField(blank=True)
    card_description = models.TextField(blank=True)
    card_image_url = models.TextField("card image", blank=True)
    card_picture = models.JSONField(null=True, blank=True)
    card_image_failure = models.CharField(max_length=32, blank=True)
    awaited_image = models.CharField(max_length=32, blank=True)

    redirects = models.JSONField(
        null=True,
        editable=False,
        help_text="The match keys that its targets' cards redirect through, by the target's.",
    )

    objects = ShortLinkQuerySet.as_manager()

    # What `with_clicks` fills in.
    clicks = 0
    bot_clicks = 0
    last_clicked_at = None

    is_reused = False  # A create with `reuse` found this link, and made none.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["code", "domain"], name="code_once")]
        indexes = [
            models.Index(fields=["account", "-id"], name="short_link_newest"),
            models.Index(TargetStart("url"), F("account"), name="short_link_target"),
            models.Index(
                fields=["active_at"],
                condition=Q(pinned=False, deleted_at=None, idle_since=None),
                name="short_link_may_idle",
            ),
            models.Index(
                fields=["idle_since"], condition=~Q(idle_since=None), name="short_link_idle"
            ),
            models.Index(
                fields=["awaited_image"],
                condition=Q(awaited_image__gt=""),
                name="short_link_awaits",
            ),
        ]

    def __str__(self) -> str:
        return self.short_url

    @property
    def name(self) -> Name:
        return self.domain, self.code

    @property
    def short_url(self) -> str:
        return hosts.short_url(self.name)

    @property
    def tags(self) -> list[str]:
        return split_tags(self.tag_text)

    @property
    def has_password(self) -> bool:
        return bool(self.password_hash)

    @property
    def is_used_up(self) -> bool:
        return self.max_visits is not None and self.visits_used >= self.max_visits

    @property
    def targets(self) -> list[str]:
        """Every address that the link can redirect to."""
        others = (each["url"] for each in (*self.rules, *self.split))
        return list(dict.fromkeys(filter(None, (self.url, *others, self.fallback_url))))

    def block_of(self, url: str) -> blocklist.Block | None:
        """What blocks one of its targets, or an address that this is known to redirect to."""
        spot = destinations.spot(url)
        return blocklist.find([spot, *(self.redirects or {}).get(spot, ())])

    @property
    def state(self) -> State:
        """What a visitor whom no rule takes would meet."""
        now = timezone.now()
        usual = [variant["url"] for variant in self.split] or [self.url]
        is_blocked = all(map(self.block_of, usual))
        states = {
            State.TAKEN_DOWN: is_blocked or destinations.block_of_short_link(self.name),
            State.DISABLED: not self.enabled,
            State.EXPIRED: self.expires_at and self.expires_at <= now,
            State.USED_UP: self.is_used_up,
            State.SCHEDULED: self.starts_at and self.starts_at > now,
            State.IDLE: self.idle_since,
        }
        return next((state for state, holds in states.items() if holds), State.LIVE)


def joined_tags(tags: list[str]) -> str:
    """Join tags, with a separator at each end so that any database can search for a whole tag."""
    return TAG_SEPARATOR.join(["", *tags, ""]) if tags else ""


def split_tags(tag_text: str) -> list[str]:
    return list(filter(None, tag_text.split(TAG_SEPARATOR)))
