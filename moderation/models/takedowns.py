from django.db import models

from moderation.models.changes import Mirrored


class Reach(models.TextChoices):  # From narrow to wide.
    URL = "url", "This link"
    PREFIX = "prefix", "Every link that starts like this"
    DOMAIN = "domain", "The whole site, with its subdomains"


class Category(models.TextChoices):  # Values are public: add, never rename.
    PHISHING = "phishing", "Phishing"
    MALWARE = "malware", "Malware"
    LEGAL = "legal", "Legal request"
    ABUSE = "abuse", "Abuse"
    OTHER = "other", "Other"


class Takedown(Mirrored):
    """Blocks a link, a prefix or a site. It changes no card: every read and fetch checks it."""

    topic = "takedowns"

    reach = models.CharField(max_length=8, choices=Reach.choices)
    target = models.TextField(help_text="The standard form of the URL or prefix, or the host.")
    fingerprint = models.CharField(max_length=32, db_index=True, db_default="", editable=False)
    category = models.CharField(max_length=16, choices=Category.choices, default=Category.OTHER)
    note = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(
        "ends", null=True, blank=True, help_text="When it is restored by itself."
    )
    restored_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["expires_at"],
                condition=models.Q(expires_at__isnull=False, restored_at=None),
                name="takedown_ends",
            )
        ]

    def __str__(self) -> str:
        return self.target


class TakedownEvent(models.Model):
    """One line of the feed from which clients learn which stored cards to drop."""

    class Action(models.TextChoices):
        TAKEN_DOWN = "taken_down"
        RESTORED = "restored"

    takedown = models.ForeignKey(Takedown, on_delete=models.CASCADE, related_name="events")
    action = models.CharField(max_length=10, choices=Action.choices)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.takedown} {self.action}"


class FeedLock(models.Model):
    """One row, locked by whoever writes an event, so that events commit in id order."""

    def __str__(self) -> str:
        return "The takedown feed's lock"

    @classmethod
    def hold(cls) -> None:
        """Take the lock until the transaction ends."""
        cls.objects.select_for_update().get_or_create(pk=1)


Takedown.announce_deletions()
