"""Adding, changing and removing an account's members. An account never loses its last owner."""

from django.contrib.auth.models import User
from django.db import transaction

from backends.web.problems import Problem
from dashboard.models import Membership, Role
from moderation import audit
from moderation.models import Account, Action

KIND = "membership"


@transaction.atomic
def add(account: Account, user: User, role: str, actor: audit.Actor) -> Membership:
    member = Membership.objects.create(account=account, user=user, role=role)
    audit.record(actor, Action.ADD, str(member), f"Role: {role}", kind=KIND)
    return member


@transaction.atomic
def change_role(member: Membership, role: str, actor: audit.Actor, *, seen: str) -> None:
    """`seen` is the role that the form showed. If it has changed since, nothing is saved."""
    member = _locked(member)
    if member.role == role:
        return
    if member.role != seen:
        raise Problem(409, f"Somebody else has just made {member.user} {member.role}.")
    _keep_an_owner(member)
    member.role = role
    member.save(update_fields=["role"])
    audit.record(actor, Action.CHANGE, str(member), f"Role: {role}", kind=KIND)


@transaction.atomic
def remove(member: Membership, actor: audit.Actor) -> None:
    member = _locked(member)
    _keep_an_owner(member)
    audit.record(actor, Action.DELETE, str(member), kind=KIND)
    member.delete()


def _locked(member: Membership) -> Membership:
    """Lock the whole account's memberships, so that two owners cannot demote each other at once."""
    rows = Membership.objects.filter(account=member.account).select_for_update().order_by("pk")
    for row in rows:
        if row == member:
            return row
    raise Problem(404, f"{member.user} is not a member any more.")


def _keep_an_owner(leaving: Membership) -> None:
    owners = leaving.account.memberships.filter(role=Role.OWNER, user__is_active=True)
    if leaving.is_owner and not owners.exclude(pk=leaving.pk).exists():
        raise Problem(409, "An account needs an owner. Make somebody else an owner first.")
