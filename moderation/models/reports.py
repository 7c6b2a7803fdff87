from django.db import models

from moderation.models.accounts import Account

MAX_REASON = 2000


class Report(models.Model):
    """A user's complaint about a card, passed on by a client."""

    class State(models.TextChoices):
        OPEN = "open", "Waiting"
        TAKEN_DOWN = "taken_down", "Taken down"
        DISMISSED = "dismissed", "Dismissed"

    url = models.TextField("link")
    fingerprint = models.CharField(max_length=32, db_index=True)
    domain = models.CharField(max_length=253)
    reason = models.TextField()
    account = models.ForeignKey(Account, null=True, on_delete=models.SET_NULL)
    state = models.CharField(max_length=10, choices=State.choices, default=State.OPEN)
    created_at = models.DateTimeField("reported", auto_now_add=True)

    class Meta:
        default_permissions = ["view", "change"]
        indexes = [
            models.Index(fields=["state", "id"], name="report_queue"),
            models.Index(fields=["domain", "state"], name="report_by_domain"),
        ]

    def __str__(self) -> str:
        return self.url
