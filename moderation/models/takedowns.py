from django.db import models

from moderation.models.changes import Mirrored


class Reach(models.TextChoices):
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
    """It changes no card. Every read and fetch is checked against it, so nothing can outlive it."""

    topic = "takedowns"

    reach = models.CharField(max_length=8, choices=Reach.choices)
    target = models.TextField(help_text="The standard form of the URL or prefix, or the host.")
    category = models.CharField(max_length=16, choices=Category.choices, default=Category.OTHER)
    note = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    restored_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.target


Takedown.announce_deletions()
