"""Ways back from a forgotten password that need no mail. None of them skips the second factor."""

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse

from backends.web.problems import Problem
from dashboard.models import Role
from dashboard.people import two_factor
from moderation import audit
from moderation.models import Action

OPERATOR = 0  # In a link, in place of the id of the owner who made it.


class _Tokens(PasswordResetTokenGenerator):
    """A token expires when its user signs in or changes password, or after three days."""

    def __init__(self, issuer_id: int) -> None:
        super().__init__()
        self.key_salt = f"dashboard.password_reset.{issuer_id}"


def may_reset(issuer: User, user: User) -> bool:
    """Whether `issuer` owns every account of `user`, so that a reset gains them nothing new."""
    if user == issuer or user.is_staff or user.is_superuser:
        return False
    theirs = set(user.memberships.values_list("account", flat=True))
    owned = set(issuer.memberships.filter(role=Role.OWNER).values_list("account", flat=True))
    return bool(theirs) and theirs <= owned


def reset_url(user: User, actor: audit.Actor, *, issuer: User | None = None) -> str:
    """A link with which to choose a new password. Without an `issuer`, it is the operator's."""
    if issuer and not may_reset(issuer, user):
        raise Problem(403, f"Only the operator of this service can reset the password of {user}.")
    audit.record(actor, Action.ADD, user.get_username(), kind="password reset link for")
    return settings.LINKCARD_PUBLIC_URL + _path(user, issuer.pk if issuer else OPERATOR)


def reset_path_by_codes(name: str, recovery_code: str, app_code: str) -> str:
    """For a person who has both their app and a recovery code. Raises `ValidationError`."""
    user = User.objects.filter(username=name, is_active=True).first()
    # The recovery code comes first, so that a stranger's guesses cannot lock the app's codes.
    if not (user and two_factor.has_recovery_code(user, recovery_code)):
        raise ValidationError("That name and recovery code do not belong together.")
    two_factor.verify(user, app_code)
    two_factor.verify(user, recovery_code)
    return _path(user, OPERATOR)


def user_of_link(user_id: int, issuer_id: int, token: str) -> User:
    """The issuer's right is checked again, because the person may have joined another account."""
    active = User.objects.filter(is_active=True)
    user, issuer = active.filter(pk=user_id).first(), active.filter(pk=issuer_id).first()
    is_valid = user and _Tokens(issuer_id).check_token(user, token)
    if user and is_valid and (issuer_id == OPERATOR or (issuer and may_reset(issuer, user))):
        return user
    raise Problem(404, "This link has been used or has expired. Ask for a new one.")


@transaction.atomic
def change(user: User, password: str, actor: audit.Actor) -> None:
    """Set the password, which ends the person's sessions."""
    user.set_password(password)
    user.save(update_fields=["password"])
    audit.record(actor, Action.CHANGE, user.get_username(), kind="password of")


def _path(user: User, issuer_id: int) -> str:
    token = _Tokens(issuer_id).make_token(user)
    return reverse("workspace:reset", args=[user.pk, issuer_id, token])
