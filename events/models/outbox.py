from collections.abc import Collection

from django.db import models
from django.utils import timezone

from events.models.refs import FollowedLink
from moderation.models import Account, Scope


class EventType(models.TextChoices):  # Values are public: add, never rename.
    CARD_READY = "card.ready", "A card is ready"
    CARD_CHANGED = "card.changed", "A card has changed"
    CARD_REMOVED = "card.removed", "A card was taken down"
    CARD_RESTORED = "card.restored", "A card was restored"
    CARD_ERASED = "card.erased", "A card was erased"
    LINK_CREATED = "link.created", "A short link was made"
    LINK_UPDATED = "link.updated", "A short link was edited"
    LINK_DELETED = "link.deleted", "A short link was deleted"

    @classmethod
    def readable_with(cls, scopes: Collection[str]) -> list[str]:
        needed = {"card": Scope.PREVIEW, "link": Scope.LINKS}
        return [value for value in cls.values if needed[value.partition(".")[0]] in scopes]


class Event(models.Model):
    """A row of the outbox. It only points to its subject, which is presented when it is sent."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    type = models.CharField(max_length=16, choices=EventType.choices)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    refs = models.JSONField(default=list)
    link = models.ForeignKey(
        FollowedLink,
        models.DO_NOTHING,
        db_constraint=False,
        db_index=False,
        null=True,
        related_name="+",
    )
    short_link_id = models.BigIntegerField(null=True)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["account", "id"], name="event_of_account"),
            models.Index(fields=["link"], name="event_of_link"),
        ]

    def __str__(self) -> str:
        return f"{self.type} {self.pk}"


class OutboxLock(models.Model):
    """One row, locked by whoever writes events, so that they commit in id order."""

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "The outbox's lock"

    @classmethod
    def hold(cls) -> None:
        """Take the lock until the transaction ends."""
        cls.objects.select_for_update().get_or_create(pk=1)


class ShortLinkChange(models.Model):
    """An event that waits for the relay, so that a link's transaction needs no outbox lock."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    type = models.CharField(max_length=16, choices=EventType.choices)
    at = models.DateTimeField(default=timezone.now)
    short_link_id = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.type} {self.short_link_id}"


class SweepMark(models.Model):
    """The last of an account's events to be swept. An earlier cursor has missed some."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="+")
    event_id = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.event_id)
