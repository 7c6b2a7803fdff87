from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from moderation.models.changes import Mirrored


class Scope(models.TextChoices):
    PREVIEW = "preview", "Ask for cards"
    MODERATE = "moderate", "Take links down and restore them"
    LINKS = "links", "Manage the account's short links"
    WEBHOOKS = "webhooks", "Manage the account's webhooks"


class Account(Mirrored):
    """A client of the API. It owns the links and the limits, so that its keys can be rotated."""

    topic = "keys"

    name = models.CharField(max_length=100, unique=True)
    fetches_per_minute = models.PositiveIntegerField(
        default=600, help_text="Cached cards do not count. 0 means no limit."
    )
    end_user_fetches_per_minute = models.PositiveIntegerField(
        default=60, help_text="For each user that the client names in X-End-User. 0 means no limit."
    )
    max_card_age = models.DurationField(
        null=True,
        blank=True,
        validators=[MinValueValidator(timedelta(seconds=1))],
        help_text="Older cards are fetched again for this account. Empty means the usual lifetime.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def called(cls, name: str) -> "Account | None":
        """The account with this name, in any case. An exact match comes first."""
        found = cls.objects.filter(name__icontains=name).order_by("pk")
        alike = [account for account in found if account.name.casefold() == name.casefold()]
        return min(alike, key=lambda account: account.name != name, default=None)

    def clean(self) -> None:
        """Refuse a new name that differs from another only by case. No constraint does that,
        because a database may hold such a pair already.
        """
        other = Account.called(self.name) if self.name else None
        if other and other.name != self.name and other.pk != self.pk:
            raise ValidationError({"name": f"There is an account called {other.name} already."})


class ApiKey(Mirrored):
    topic = "keys"

    account = models.ForeignKey(Account, on_delete=models.CASCADE, related_name="keys")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    start = models.CharField(
        max_length=12, editable=False, help_text="The first characters, to tell keys apart."
    )
    scopes = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.start}…"

    @property
    def change_subject(self) -> str:
        return self.digest  # Mirrors hold keys by it, and a deleted row could not be asked for it.


Account.announce_deletions()
ApiKey.announce_deletions()
