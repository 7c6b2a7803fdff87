"""Links' passwords. Only a salted, slow hash is stored."""

import re
import unicodedata

from django.contrib.auth import hashers

from shortlinks.errors import InvalidLink

MAX_LENGTH = 200
MAX_COST = 4  # Times our own hasher's iterations, for a hash that comes from a file.

_HASH = re.compile(r"(\w+)\$(?:([1-9]\d{0,8})\$)?\w{1,64}\$[\w+/=]{1,128}", re.ASCII)


def hash_of(password: str) -> str:
    """Raises `InvalidLink`."""
    if not 0 < len(_normalised(password)) <= MAX_LENGTH:
        detail = f"A password has 1 to {MAX_LENGTH} characters, besides spaces at its ends."
        raise InvalidLink("password", detail)
    return hashers.make_password(_normalised(password))


def matches(guess: str, password_hash: str) -> bool:
    return bool(password_hash) and hashers.check_password(_normalised(guess), password_hash)


def checked_hash(text: str) -> str:
    """Raises `ValueError` unless it is a hash such as ours. Another could take hours to check."""
    ours, match = hashers.get_hasher(), _HASH.fullmatch(text)
    most = MAX_COST * getattr(ours, "iterations", 0)
    if not (match and match[1] == ours.algorithm and bool(most) <= int(match[2] or 0) <= most):
        raise ValueError("is not a password hash from our own export")
    return text


def _normalised(password: str) -> str:
    """Keyboards differ in how they write accents, and phones add a space after a word."""
    return unicodedata.normalize("NFC", password.strip())
