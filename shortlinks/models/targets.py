from django.db import models

from shortlinks.models.links import ShortLink


class LinkTarget(models.Model):
    """A web address that a link can lead to. This index leads from a card to its short links."""

    link = models.ForeignKey(ShortLink, models.CASCADE, related_name="+")
    url_key = models.CharField(max_length=32, help_text="That of the address's cards.")
    check_at = models.DateTimeField(null=True, help_text="When to fetch its card, if at all.")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["url_key"], name="link_target_of_card"),
            models.Index(
                fields=["check_at"],
                condition=models.Q(check_at__isnull=False),
                name="link_target_to_check",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.url_key} of link {self.link_id}"
