"""The tables that creating a link consults."""

from django.db import models

from moderation.models import Account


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


class ReservedHost(models.Model):
    """A short host on which only one account may make links."""

    domain = models.CharField("short host", max_length=253, unique=True)
    account = models.ForeignKey(Account, models.CASCADE, related_name="reserved_hosts")

    def __str__(self) -> str:
        return self.domain
