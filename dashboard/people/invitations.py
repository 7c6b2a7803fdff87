"""Invitations by link, so that no mail server is needed. Each works once."""

from django.contrib.auth.models import User
from django.core.signing import BadSignature, Signer
from django.db import transaction
from django.utils import timezone

from backends.web.problems import Problem
from dashboard.models import Invitation, Membership
from dashboard.people import members
from moderation import audit
from moderation.models import Account, Action, Via

KIND = "invitation"
GONE = "This invitation has been used, was withdrawn or has expired. Ask for a new one."


@transaction.atomic
def create(
    account: Account, role: str, actor: audit.Actor, *, note: str = "", by: Membership | None = None
) -> Invitation:
    invitation = Invitation.objects.create(account=account, role=role, note=note, invited_by=by)
    audit.record(actor, Action.ADD, str(invitation), kind=KIND)
    return invitation


@transaction.atomic
def withdraw(invitation: Invitation, actor: audit.Actor) -> None:
    _delete(invitation)
    audit.record(actor, Action.DELETE, str(invitation), kind=KIND)


def find(token: str) -> Invitation:
    try:
        nonce = Signer(salt=Invitation.SALT, sep=".").unsign(token)
        return Invitation.objects.usable().select_related("account").get(nonce=nonce)
    except (BadSignature, Invitation.DoesNotExist):
        raise Problem(404, GONE) from None


@transaction.atomic
def accept(invitation: Invitation, user: User) -> Membership:
    """Use the invitation up. A new person is saved only if that succeeds."""
    _delete(invitation)
    if user.pk is None:
        user.save()
    actor = audit.Actor(user.get_username(), Via.WORKSPACE)
    return members.add(invitation.account, user, invitation.role, actor)


def sweep() -> None:
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()


def _delete(invitation: Invitation) -> None:
    """Of two requests at once, only one deletes the row."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise Problem(404, GONE)
