"""Short-lived tokens, with which one end user's browser reads cards. They are signed, not stored.

A token names its key by the key's hash, so it is valid only while that key is.
"""

import functools
from typing import NamedTuple

from django.core import signing

PREFIX = "lct_"
LONGEST = 4096  # Characters. Nothing longer is checked, or remembered.


class Claims(NamedTuple):
    key_digest: str
    end_user: str
    expires_at: int  # Unix time.


def sign(claims: Claims) -> str:
    return PREFIX + _signer().sign_object(claims)


def read(token: str) -> Claims | None:
    """What a token says, if we signed it. It may have expired."""
    if not token.startswith(PREFIX) or len(token) > LONGEST:
        return None
    try:
        return _verified(token)
    except (signing.BadSignature, UnicodeError):
        return None


@functools.lru_cache(maxsize=4096)  # Checking a signature costs about as much as a cached card.
def _verified(token: str) -> Claims:
    return Claims(*_signer().unsign_object(token.removeprefix(PREFIX)))


def _signer() -> signing.Signer:
    return signing.Signer(salt="card token", sep=".")
