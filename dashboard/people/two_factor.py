"""The second factor: an authenticator app (TOTP) and recovery codes, both from django-otp."""

import hashlib
import math
import re
import unicodedata

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import get_random_string
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from moderation import audit
from moderation.models import Action

KIND = "second factor of"
RECOVERY_CODES = 10
CODE_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # Without characters that look alike.


def is_on(user: User) -> bool:
    return bool(TOTPDevice.objects.devices_for_user(user, confirmed=True).exists())


def is_required(user: User) -> bool:
    of_whom = settings.LINKCARD_REQUIRE_TWO_FACTOR
    return of_whom == "everyone" or (of_whom == "staff" and user.is_staff)


def turn_on(device: TOTPDevice, code: str, actor: audit.Actor) -> list[str]:
    """Save a new device if `code` is its current one. Returns the recovery codes."""
    with transaction.atomic():  # The library saves the device, so a wrong code must roll back.
        user = User.objects.select_for_update().get(pk=device.user_id)
        if is_on(user):
            raise ValidationError("Two-factor sign-in is on already.")
        if not device.verify_token(_normalised(code)):
            raise ValidationError("That code is wrong. Check that the phone's clock is right.")
        StaticDevice.objects.filter(user=user).delete()
        audit.record(actor, Action.ADD, user.get_username(), kind=KIND)
        return _replace_codes(user)


@transaction.atomic
def turn_off(user: User, actor: audit.Actor) -> None:
    removed, _ = TOTPDevice.objects.filter(user=user).delete()
    StaticDevice.objects.filter(user=user).delete()
    if removed:
        audit.record(actor, Action.DELETE, user.get_username(), kind=KIND)


@transaction.atomic
def renew_codes(user: User, actor: audit.Actor) -> list[str]:
    audit.record(actor, Action.CHANGE, user.get_username(), "New recovery codes", kind=KIND)
    return _replace_codes(user)


def codes_left(user: User) -> int:
    return int(StaticToken.objects.filter(device__user=user).count())


def has_recovery_code(user: User, code: str) -> bool:
    """Whether the code is one of theirs, without using it up or counting a failure."""
    return bool(StaticToken.objects.filter(device__user=user, token=_hashed(code)).exists())


def verify(user: User, code: str) -> Device:
    """Use up a code from the app or a recovery code. Raises `ValidationError`.

    Each failure doubles the wait before the next attempt, so call it outside a transaction.
    """
    code = _normalised(code)
    model, token = (TOTPDevice, code) if len(code) <= 8 else (StaticDevice, _hashed(code))
    with transaction.atomic():
        device = model.objects.devices_for_user(user, confirmed=True).select_for_update().first()
        is_allowed, refusal = device.verify_is_allowed() if device else (False, None)
        if is_allowed and device.verify_token(token):
            return device
    if refusal:
        seconds = math.ceil((refusal["locked_until"] - timezone.now()).total_seconds())
        raise ValidationError(f"Too many wrong codes. Try again in {max(seconds, 1):,} s.")
    raise ValidationError("That code is wrong, or has been used.")


def _replace_codes(user: User) -> list[str]:
    device, _ = StaticDevice.objects.get_or_create(user=user, name="Recovery codes")
    codes = [
        "-".join(get_random_string(4, CODE_ALPHABET) for _ in range(4))
        for _ in range(RECOVERY_CODES)
    ]
    device.token_set.all().delete()
    StaticToken.objects.bulk_create(StaticToken(device=device, token=_hashed(c)) for c in codes)
    return codes


def _normalised(code: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", code).lower())


def _hashed(code: str) -> str:
    """The library stores tokens as given, in 16 characters, so we give it hashes."""
    return hashlib.sha256(_normalised(code).encode()).hexdigest()[:16]
