from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from backends.db.leases import LeasedRow
from backends.db.term_index import TermIndex, terms_field
from fetcher.failures import Failure

IMAGE_INDEX = TermIndex("imaging_image", "key")
NAMING_INDEX = TermIndex("imaging_naming", "id")


class Purpose(models.TextChoices):
    CARD = "card"
    ICON = "icon"


def path_of(key: str, digest: str = "") -> str:
    return f"/images/{key}-{digest}.webp" if digest else f"/images/{key}.webp"


def next_sweep() -> datetime:
    return timezone.now() + timedelta(days=settings.LINKCARD_IMAGE_DAYS)


class Image(LeasedRow):
    """The record of an image that a card uses or has used. It outlives the stored copy."""

    source = models.TextField()
    purpose = models.CharField(max_length=4, choices=Purpose.choices)
    spots = models.JSONField(default=list, help_text="The source and its redirects.")
    terms = terms_field()  # Of `spots`.
    candidates = models.JSONField(
        null=True, blank=True, help_text="An icon's sources in order, if it has several."
    )
    position = models.PositiveSmallIntegerField(
        default=0, db_default=0, help_text="Of the candidate that is being fetched."
    )
    digest = models.CharField(max_length=12, blank=True, help_text="Of the latest copy's bytes.")
    is_stored = models.BooleanField(default=False)
    is_delayed = models.BooleanField(default=False, help_text="Storage was down; it comes later.")
    is_dormant = models.BooleanField(default=False, help_text="Swept once; the next sweep ends it.")
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(default=0)
    blurhash = models.CharField(max_length=100, blank=True)
    color = models.CharField(max_length=7, blank=True)
    failure = models.CharField(max_length=32, choices=Failure.choices(), blank=True)
    http_status = models.PositiveSmallIntegerField(default=0)
    checked_at = models.DateTimeField(null=True, blank=True)
    sweep_after = models.DateTimeField(default=next_sweep, db_index=True)

    def __str__(self) -> str:
        return self.source

    @property
    def is_usable(self) -> bool:
        """A stored copy is still used after a failed refresh, unless the site says it is gone."""
        return self.is_stored and self.http_status not in (404, 410)

    @property
    def path(self) -> str:
        """The public URL's path. An icon's has no digest, as it is published before the fetch."""
        return path_of(self.key, self.digest if self.purpose == Purpose.CARD else "")


class Naming(models.Model):
    """A card's or site's reference to an image. It outlives the card, for later takedowns."""

    image = models.ForeignKey(
        Image, on_delete=models.CASCADE, related_name="namings", db_index=False
    )
    namer = models.CharField(max_length=32, help_text="The key of a card or site.")
    domain = models.CharField(max_length=253, db_index=True)
    spots = models.JSONField(help_text="The namer's address and its redirects.")
    terms = terms_field()  # Of `spots`.
    is_current = models.BooleanField(default=True)

    class Meta:
        # With `namer` first, this is also the index that finds a card's references.
        constraints = [models.UniqueConstraint(fields=["namer", "image"], name="naming_of_namer")]
        indexes = [models.Index(fields=["image", "is_current", "id"], name="naming_current")]

    def __str__(self) -> str:
        return self.namer
