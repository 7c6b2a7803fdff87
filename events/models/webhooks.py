from typing import Self

from django.db import models
from django.utils import timezone

from events.models.outbox import Event
from fetcher import urls
from moderation.models import Account


class Webhook(models.Model):
    """An address to which an account's events are posted."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="webhooks")
    url = models.TextField("address")
    types = models.JSONField()
    secret = models.CharField(max_length=64, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    delivered_at = models.DateTimeField("last success", null=True, blank=True)
    disabled_at = models.DateTimeField("switched off", null=True, blank=True)
    disabled_reason = models.CharField("why", max_length=200, blank=True)

    # These describe the attempts since the last success.
    failures = models.PositiveIntegerField(default=0)
    failing_since = models.DateTimeField(null=True, blank=True)
    last_error = models.CharField(max_length=200, blank=True)
    paused_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ["view", "change", "delete"]

    def __str__(self) -> str:
        return f"Webhook {self.pk} to {urls.host_of(self.url)}"  # The path may hold a token.

    @classmethod
    def lock(cls, pk: int) -> Self | None:
        """The row, locked until the transaction ends. Take it before changing its deliveries."""
        return cls.objects.select_for_update(no_key=True).filter(pk=pk).first()

    @property
    def is_enabled(self) -> bool:
        return self.disabled_at is None

    def forget_failures(self) -> None:
        self.failures, self.failing_since, self.last_error, self.paused_until = 0, None, "", None

    def switch_off(self, reason: str) -> None:
        """Save the webhook as switched off, and give up its pending deliveries."""
        self.disabled_at, self.disabled_reason = timezone.now(), reason
        self.save()
        pending = self.deliveries.filter(due_at__isnull=False)
        pending.update(state=Delivery.State.FAILED, due_at=None)


class Delivery(models.Model):
    """One event on its way to one webhook, with the outcome of the latest attempt."""

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, db_index=False, related_name="deliveries")
    event = models.ForeignKey(Event, models.CASCADE, related_name="deliveries")
    state = models.CharField(max_length=9, choices=State.choices, default=State.PENDING)
    queued_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField("next attempt", null=True, default=timezone.now)
    leased_until = models.DateTimeField(null=True, help_text="Set while a worker has it.")
    attempts = models.PositiveIntegerField(default=0)
    attempted_at = models.DateTimeField("last attempt", null=True)
    http_status = models.PositiveSmallIntegerField("HTTP status", null=True)
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        verbose_name_plural = "deliveries"
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=["webhook", "id"], name="delivery_of_webhook"),
            models.Index(
                fields=["webhook", "due_at", "id"],
                condition=models.Q(due_at__isnull=False),
                name="delivery_due",
            ),
            models.Index(
                fields=["webhook", "leased_until"],
                condition=models.Q(leased_until__isnull=False),
                name="delivery_leased",
            ),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
