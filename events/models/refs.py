from django.db import models

from fetcher.links import Link, link_to
from moderation.models import Account


class FollowedLink(models.Model):
    """A link, in one language, that some ref names, and what was last said of its card."""

    key = models.CharField(primary_key=True, max_length=32)
    address = models.TextField()
    language = models.CharField(max_length=3, blank=True)
    card_key = models.CharField(
        max_length=32, blank=True, help_text="Its own key, or for a short link its target's."
    )
    status = models.CharField(max_length=8, blank=True, help_text="Empty until the first event.")
    card_digest = models.CharField(max_length=32, blank=True)
    match_keys_digest = models.CharField(max_length=32, blank=True)
    due_at = models.DateTimeField(null=True, help_text="When the relay must look at the card.")
    expires_at = models.DateTimeField(db_index=True, help_text="When its last ref does.")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["card_key"], name="followed_card"),
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="followed_due"
            ),
        ]

    def __str__(self) -> str:
        return self.address

    @property
    def link(self) -> Link:
        return link_to(self.address, self.language)

    @staticmethod
    def key_of(link: Link) -> str:
        """Spellings that share a card are followed apart, since each has its own start time."""
        return link._replace(shared_url="").key


def _followed_link() -> "models.ForeignKey[FollowedLink]":
    """Without a constraint, which would lock the link's row for every new ref."""
    return models.ForeignKey(
        FollowedLink, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )


class Ref(models.Model):
    """The record that one of an account's messages holds a link."""

    key = models.CharField(primary_key=True, max_length=32)
    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    link = _followed_link()
    name = models.CharField(max_length=200)
    is_announced = models.BooleanField(default=False, help_text="It has had its first event.")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["link", "is_announced"], name="ref_of_link")]

    def __str__(self) -> str:
        return self.name


class MatchKey(models.Model):
    """An address that a followed card depends on: its own, a redirect, its image or its icon.

    This is the index by which takedowns, overrides and erasures find the link.
    """

    link = _followed_link()
    reversed_host = models.TextField(db_index=True, help_text='Such as "org.example.www.".')
    value = models.TextField()
    category = models.CharField(max_length=32, blank=True, help_text="Of its takedown, if any.")

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["link"], name="match_key_of_link")]

    def __str__(self) -> str:
        return self.value


class Recheck(models.Model):
    """A staff decision whose followed links have yet to be found. Without a host, any link's."""

    reversed_host = models.TextField(blank=True)
    prefix = models.TextField(blank=True, help_text="What the match keys start with.")
    searched_to = models.BigIntegerField(default=0, help_text="The id of a match key.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.prefix or self.reversed_host or "every link"
