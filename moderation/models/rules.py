from datetime import timedelta

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from moderation.models.changes import Mirrored

MAX_LIFETIME = timedelta(days=7)


class DomainRule(Mirrored):
    """How one site is fetched. An empty field leaves the choice to a wider rule or the default."""

    topic = "rules"

    domain = models.CharField(max_length=253, unique=True, help_text="Covers its subdomains too.")
    lifetime = models.DurationField(
        null=True,
        blank=True,
        validators=[MinValueValidator(timedelta(seconds=1)), MaxValueValidator(MAX_LIFETIME)],
        help_text="How long its cards stay fresh. At most 7 days.",
    )
    concurrency = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(200)],
        help_text="Fetches at once. Subdomains share one queue, so set this on the main domain.",
    )
    user_agent = models.CharField(
        "User-Agent",
        max_length=300,
        blank=True,
        validators=[RegexValidator(r"^[ -~]*\Z", "Use plain ASCII on one line.")],
    )
    headless = models.BooleanField(
        null=True, blank=True, help_text="Open its pages in a browser when they are empty shells."
    )
    celery_queue = models.SlugField(
        blank=True, help_text="A queue of its own. A fetch worker must be started for it."
    )
    obey_robots = models.BooleanField("obey robots.txt", null=True, blank=True)
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.domain


DomainRule.announce_deletions()
