import unicodedata
from collections.abc import Iterable
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.db.models.expressions import CombinedExpression
from django.db.models.functions import Coalesce
from django.utils import timezone

from moderation.models import Account
from shortlinks import hosts
from shortlinks.hosts import Name

TAG_SEPARATOR = "|"


class ShortLinkQuerySet(models.QuerySet["ShortLink"]):
    def live(self) -> Self:
        return self.filter(deleted_at=None)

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
        return self.filter(tag_text__icontains=joined_tags([unicodedata.normalize("NFC", tag)]))

    def mentioning(self, text: str) -> Self:
        """The links with this text in their code, target, title or tags."""
        text = unicodedata.normalize("NFC", text)
        fields = ("code", "url", "title", "tag_text")
        return self.filter(Q(*((f"{name}__icontains", text) for name in fields), _connector=Q.OR))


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
    revision = models.PositiveIntegerField(default=1)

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

    objects = ShortLinkQuerySet.as_manager()

    # What `with_clicks` fills in.
    clicks = 0
    bot_clicks = 0
    last_clicked_at = None

    class Meta:
        constraints = [models.UniqueConstraint(fields=["code", "domain"], name="code_once")]
        indexes = [
            models.Index(fields=["account", "-id"], name="short_link_newest"),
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
        return list(filter(None, self.tag_text.split(TAG_SEPARATOR)))


def joined_tags(tags: list[str]) -> str:
    """Join tags, with a separator at each end so that any database can search for a whole tag."""
    return TAG_SEPARATOR.join(["", *tags, ""]) if tags else ""


class CodeSequence(models.Model):
    """One row: how many numbers have been given out, and the key that turns them into codes."""

    key = models.CharField(max_length=64)
    issued = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.issued} numbers"


class Receipt(models.Model):
    """The links that a request with an `Idempotency-Key` created."""

    key = models.CharField(max_length=32, primary_key=True, help_text="Of account and header.")
    request = models.CharField(max_length=32)
    link_ids = models.JSONField(default=list)
    made_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.key


# Counts have tables of their own and no constraint on the link, so that counting and editing
# never wait for each other. A link's row is never deleted, so there is nothing to enforce.


class Total(models.Model):
    """A link's all-time click counts."""

    link = models.OneToOneField(ShortLink, models.DO_NOTHING, primary_key=True, db_constraint=False)
    clicks = models.BigIntegerField(default=0)
    bot_clicks = models.BigIntegerField(default=0)
    last_clicked_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.clicks} clicks"


class Tally(models.Model):
    """A link's click counts for one day, referrer and country."""

    pk = models.CompositePrimaryKey("link", "day", "referrer", "country")
    link = models.ForeignKey(
        ShortLink, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    day = models.DateField()
    referrer = models.CharField(max_length=253, blank=True)
    country = models.CharField(max_length=2, blank=True)
    clicks = models.BigIntegerField(default=0)
    bot_clicks = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.clicks} clicks on {self.day}"


class ClickBatch(models.Model):
    """The id of a recorded batch. It commits with the counts, so a retried batch counts once."""

    id = models.UUIDField(primary_key=True)
    counted_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return str(self.id)
