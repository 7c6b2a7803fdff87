from datetime import timedelta

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from fetcher import urls
from moderation.models.changes import Mirrored
from moderation.models.takedowns import Category, Reach, Takedown

USUAL_INTERVAL = timedelta(hours=1)


class Subscription(Mirrored):
    """A block list that somebody else keeps. Its entries act as takedowns."""

    topic = Takedown.topic

    name = models.CharField(max_length=100, unique=True)
    source = models.TextField("address", help_text="The URL that the list is downloaded from.")
    category = models.CharField(
        max_length=16,
        choices=Category.choices,
        default=Category.OTHER,
        help_text="The reason that clients see for a listed link.",
    )
    interval = models.DurationField(
        "sync every",
        default=USUAL_INTERVAL,
        validators=[MinValueValidator(timedelta(minutes=5)), MaxValueValidator(timedelta(days=7))],
        help_text="From 5 minutes to 7 days. Keep to what the list's publisher allows.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    # The last good list.
    hosts = models.PositiveIntegerField(default=0, editable=False)
    urls = models.PositiveIntegerField(default=0, editable=False)
    suffixes = models.PositiveIntegerField(
        default=0, editable=False, help_text="Entries skipped for being public suffixes."
    )
    unreadable = models.PositiveIntegerField(
        default=0, editable=False, help_text="Lines skipped for naming no host or URL."
    )
    validators = models.JSONField(default=dict, editable=False)
    changed_at = models.DateTimeField("last change", null=True, editable=False)
    synced_at = models.DateTimeField("last good sync", null=True, editable=False)

    failure = models.TextField(blank=True, editable=False, help_text="Why the last sync failed.")
    due_at = models.DateTimeField("next sync", default=timezone.now, editable=False)

    class Meta:
        verbose_name = "block list"

    def __str__(self) -> str:
        return self.name

    @property
    def is_file(self) -> bool:
        return self.source.startswith("/")

    @property
    def entries(self) -> int:
        return self.hosts + self.urls

    @property
    def origin(self) -> str:
        """The file, or only the host of the URL, whose path may hold a key."""
        return self.source if self.is_file else urls.host_of(self.source)

    @property
    def contents(self) -> str:
        """The counts of the last good list, in words."""
        listed = f"{_counted(self.hosts, 'host')} and {_counted(self.urls, 'URL')}"
        skipped = [
            *([_counted(self.suffixes, "public suffix", "es")] if self.suffixes else []),
            *([_counted(self.unreadable, "unreadable line")] if self.unreadable else []),
        ]
        return f"{listed} (skipped: {' and '.join(skipped)})" if skipped else listed


class Shard(models.Model):
    """A part of a list's entries, in the form of `moderation.subscriptions.hashes`."""

    subscription = models.ForeignKey(
        Subscription, models.CASCADE, related_name="shards", db_index=False
    )
    number = models.PositiveSmallIntegerField()
    hashes = models.BinaryField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["subscription", "number"], name="shard_once")
        ]

    def __str__(self) -> str:
        return f"Shard {self.number} of {self.subscription}"


class Exemption(Mirrored):
    """A link, a prefix or a site that no block list applies to. Takedowns still do."""

    topic = Takedown.topic

    reach = models.CharField(max_length=8, choices=Reach.choices)
    target = models.TextField(help_text="The standard form of the URL or prefix, or the host.")
    fingerprint = models.CharField(max_length=32, editable=False)
    note = models.TextField("why")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["fingerprint", "reach"], name="exemption_once")
        ]

    def __str__(self) -> str:
        return self.target


def _counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural}"


Subscription.announce_deletions()
Exemption.announce_deletions()
