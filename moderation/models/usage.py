from django.db import models

from moderation.models.accounts import Account


class DailyUsage(models.Model):
    """What one account used on one day, in UTC."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="usage", db_index=False)
    day = models.DateField()
    requests = models.BigIntegerField(default=0, help_text="API requests with a valid key.")
    fetches = models.BigIntegerField(default=0, help_text="Page fetches that it started.")
    refusals = models.BigIntegerField(default=0, help_text="What a limit kept it from doing.")
    links = models.BigIntegerField(default=0, help_text="Short links that it made.")
    clicks = models.BigIntegerField(default=0, help_text="People's clicks on its short links.")

    class Meta:
        verbose_name = verbose_name_plural = "usage"
        default_permissions = ["view"]
        constraints = [models.UniqueConstraint(fields=["account", "day"], name="usage_once_a_day")]
        indexes = [models.Index(fields=["day", "requests", "id"], name="usage_of_day")]

    def __str__(self) -> str:
        return f"{self.account} on {self.day}"
