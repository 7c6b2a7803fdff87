import secrets
from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.core.signing import Signer
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from moderation.audit import Actor
from moderation.models import Account, Via

INVITATION_DAYS = 7


class Role(models.TextChoices):
    """Each role may do all that the ones above it may."""

    VIEWER = "viewer", "Viewer"
    EDITOR = "editor", "Editor"
    OWNER = "owner", "Owner"


class Membership(models.Model):
    """A person's role in one account. Being staff gives none."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=8, choices=Role.choices)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "user"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} of {self.account}"

    def has_role(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def may_edit(self) -> bool:
        return self.has_role(Role.EDITOR)

    @property
    def is_owner(self) -> bool:
        return self.has_role(Role.OWNER)

    @property
    def actor(self) -> Actor:
        return Actor(self.user.get_username(), Via.WORKSPACE)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> Self:
        """Not expired, and made by the operator or by somebody who is still an owner."""
        by_owner = Q(invited_by__role=Role.OWNER, invited_by__user__is_active=True)
        return self.filter(Q(invited_by=None) | by_owner, expires_at__gt=timezone.now())


def new_nonce() -> str:
    return secrets.token_urlsafe(9)


def invitation_expiry() -> datetime:
    return timezone.now() + timedelta(days=INVITATION_DAYS)


class Invitation(models.Model):
    """Lets one person join an account. Its link is signed, so the table alone admits nobody."""

    SALT = "dashboard.invitation"

    account = models.ForeignKey(Account, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=8, choices=Role.choices)
    note = models.CharField("for", max_length=100, blank=True)
    invited_by = models.ForeignKey(Membership, models.CASCADE, null=True, editable=False)
    nonce = models.CharField(max_length=16, unique=True, default=new_nonce, editable=False)
    expires_at = models.DateTimeField(default=invitation_expiry, editable=False)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.note or 'somebody'} as {self.role} of {self.account}"

    @property
    def url(self) -> str:
        token = Signer(salt=self.SALT, sep=".").sign(self.nonce)
        return settings.LINKCARD_PUBLIC_URL + reverse("workspace:join", args=[token])


class ImportJob(models.Model):
    """An uploaded file of links. A worker checks it, and imports it once a member confirms."""

    class State(models.TextChoices):
        CHECKING = "checking", "Checking"
        CHECKED = "checked", "Ready to import"
        IMPORTING = "importing", "Importing"
        DONE = "done", "Imported"
        FAILED = "failed", "Failed"

    BUSY = (State.CHECKING, State.IMPORTING)

    account = models.ForeignKey(Account, models.CASCADE, related_name="imports")
    file_name = models.CharField(max_length=200)
    data = models.BinaryField(help_text="Emptied when the job ends.")
    encoding = models.CharField(max_length=40, blank=True)
    date_order = models.CharField(max_length=16, blank=True)
    state = models.CharField(max_length=16, choices=State.choices, default=State.CHECKING)
    confirmed_by = models.CharField(max_length=150, blank=True)
    lines_done = models.PositiveIntegerField(default=0)
    lines = models.PositiveIntegerField(default=0)
    report = models.JSONField(default=dict)
    failure = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    leased_until = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.file_name} into {self.account}"

    @property
    def is_busy(self) -> bool:
        return self.state in self.BUSY
