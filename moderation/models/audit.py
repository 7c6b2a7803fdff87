from django.db import models


class Via(models.TextChoices):
    ADMIN = "admin", "Admin"
    API = "api", "API"
    COMMAND = "command", "Command"
    WORKSPACE = "app", "Workspace"


class Action(models.TextChoices):
    TAKE_DOWN = "take_down", "Took down"
    RESTORE = "restore", "Restored"
    REFRESH = "refresh", "Refreshed"
    OVERRIDE = "override", "Overrode the card of"
    END_OVERRIDE = "end_override", "Removed the override of"
    DISMISS = "dismiss", "Dismissed a report on"
    ERASE = "erase", "Erased"
    WARM = "warm", "Warmed"
    SWEEP = "sweep", "Swept"
    CREATE_KEY = "create_key", "Created the key"
    REVOKE_KEY = "revoke_key", "Revoked the key"
    ADD = "add", "Added"
    CHANGE = "change", "Changed"
    DELETE = "delete", "Deleted"


class AuditEntry(models.Model):
    """Database triggers refuse every change but one: `subject` and `note` may be emptied once a
    later entry records an erasure on the same site.

    SQLite drops triggers with their table, so a migration that remakes it must add them again.
    """

    at = models.DateTimeField("when", auto_now_add=True)
    actor = models.CharField("who", max_length=200)
    via = models.CharField("from", max_length=8, choices=Via.choices)
    action = models.CharField(max_length=16, choices=Action.choices)
    kind = models.CharField(max_length=100, blank=True, help_text="Such as domain rule.")
    reach = models.CharField(max_length=8, blank=True, help_text="If the subject is an address.")
    subject = models.TextField(blank=True)
    note = models.TextField("why", blank=True)
    fingerprint = models.CharField(max_length=32, help_text="A hash of the subject.")
    site = models.CharField(max_length=32, blank=True, help_text="A hash of its domain.")

    class Meta:
        verbose_name_plural = "audit trail"
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=[field, "id"], name=f"audit_by_{field}")
            for field in ("actor", "action", "fingerprint", "site")
        ]

    def __str__(self) -> str:
        return f"{self.actor}: {self.what}"

    @property
    def what(self) -> str:
        subject = self.subject or f"(erased; hash {self.fingerprint[:12]})"
        reach = {"prefix": "all links under", "domain": "the site"}.get(self.reach)
        return " ".join(filter(None, (self.get_action_display(), self.kind or reach, subject)))
