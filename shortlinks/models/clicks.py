"""Click counts.

They have tables of their own and no constraint on the link, so that counting never waits for a
link's row. A link's row is never deleted, so there is nothing to enforce.
"""

from django.db import models

from moderation.models import Account
from shortlinks.models.links import ShortLink

MAX_VARIANT = 500


class Total(models.Model):
    """A link's all-time click counts."""

    link = models.OneToOneField(ShortLink, models.DO_NOTHING, primary_key=True, db_constraint=False)
    clicks = models.BigIntegerField(default=0)
    bot_clicks = models.BigIntegerField(default=0)
    last_clicked_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.clicks} clicks"


class Tally(models.Model):
    """A link's click counts for one day and one kind of visitor."""

    pk = models.CompositePrimaryKey(
        "link", "day", "referrer", "country", "device", "browser", "variant"
    )
    link = models.ForeignKey(
        ShortLink, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    day = models.DateField()
    referrer = models.CharField(max_length=253, blank=True)
    country = models.CharField(max_length=2, blank=True)
    device = models.CharField(max_length=16, blank=True, default="", db_default="")
    browser = models.CharField(max_length=16, blank=True, default="", db_default="")
    variant = models.CharField(max_length=MAX_VARIANT, blank=True, default="", db_default="")
    clicks = models.BigIntegerField(default=0)
    bot_clicks = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.clicks} clicks on {self.day}"


class Summary(models.Model):
    """The sum of an account's tallies for one day and one value of a dimension, such as a country.

    An account's statistics read these, so their cost does not grow with its links.
    """

    pk = models.CompositePrimaryKey("account", "day", "dimension", "value")
    account = models.ForeignKey(
        Account, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    day = models.DateField()
    dimension = models.CharField(max_length=16)
    value = models.CharField(max_length=MAX_VARIANT, blank=True)
    clicks = models.BigIntegerField(default=0)
    bot_clicks = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.clicks} clicks on {self.day}"


class Leader(models.Model):
    """One of an account's most clicked links of a day."""

    pk = models.CompositePrimaryKey("account", "day", "link")
    account = models.ForeignKey(
        Account, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    day = models.DateField()
    link = models.ForeignKey(
        ShortLink, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    clicks = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.clicks} clicks on {self.day}"


class ClickBatch(models.Model):
    """The id of a recorded batch. It commits with the counts, so a retried batch counts once."""

    id = models.UUIDField(primary_key=True)
    counted_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return str(self.id)
