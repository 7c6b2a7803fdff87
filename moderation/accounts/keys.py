"""API keys. Only a hash is stored; keys are random enough that a fast hash is safe."""

import hashlib
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from backends.batches import batched
from backends.errors import InvalidInput
from moderation import audit
from moderation.accounts import tokens
from moderation.change_feed import Mirror
from moderation.models import Account, Action, ApiKey, Scope, Via

PREFIX = "lc_"
SHOWN_CHARACTERS = 11
SHOWN_AGAIN_FOR = timedelta(minutes=5)
DEFAULT_SCOPES = (Scope.PREVIEW, Scope.LINKS)


@dataclass(frozen=True)
class Caller:
    """An authenticated API client. `account` is shared between threads, so never modify it."""

    account: Account
    key_start: str
    scopes: frozenset[str]
    max_card_age: float | None
    end_user: str = ""  # Only a token has one. It has no scopes, so routes refuse it by default.

    @property
    def is_token(self) -> bool:
        return bool(self.end_user)

    @property
    def may_read_cards(self) -> bool:
        return "preview" in self.scopes or self.is_token

    @property
    def actor(self) -> audit.Actor:
        return audit.Actor(f"{self.account} ({self.key_start}…)", Via.API)


def create(account: Account, scopes: Iterable[str] = DEFAULT_SCOPES, key: str = "") -> str:
    """Create a key and return its text, which cannot be retrieved later."""
    key = key or PREFIX + secrets.token_hex(24)
    ApiKey.objects.create(
        account=account,
        digest=digest(key),
        start=key[:SHOWN_CHARACTERS],
        scopes=sorted(set(map(str, scopes))),
    )
    return key


@transaction.atomic
def issue(account: Account, scopes: Iterable[str], actor: audit.Actor, once: str = "") -> str:
    """Create a key, and record that in the audit trail.

    `once` is a random token from a form. The key is derived from it, so a double click or a reload
    gives the same key again. Raises `InvalidInput` if that key is revoked, or no longer new.
    """
    scopes, key = sorted(set(scopes)), ""
    if once:
        request = f"{once} {actor.name} {account.pk} {scopes}"
        key = PREFIX + salted_hmac("API key", request, algorithm="sha256").hexdigest()[:48]
        Account.objects.select_for_update(no_key=True).get(pk=account.pk)  # Repeats take turns.
        if earlier := ApiKey.objects.filter(digest=digest(key)).first():
            if earlier.revoked_at or earlier.created_at < timezone.now() - SHOWN_AGAIN_FOR:
                raise InvalidInput(f"This form has made the key {earlier}, and no other.")
            return key
    key = create(account, scopes, key)
    terms = f"Scopes: {', '.join(scopes)}. Fetches a minute: {account.fetches_per_minute}."
    audit.record(actor, Action.CREATE_KEY, f"{key[:SHOWN_CHARACTERS]}… of {account}", terms)
    return key


@transaction.atomic
def revoke(key: ApiKey, actor: audit.Actor) -> None:
    if key.revoked_at is None:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
        audit.record(actor, Action.REVOKE_KEY, f"{key} of {key.account}")


def presented(authorization: str, api_key: str) -> str:
    """The key in a request's `Authorization` or `X-API-Key` header."""
    scheme, _, bearer = authorization.partition(" ")
    return (bearer if scheme.lower() == "bearer" else api_key).strip()


def known_caller(key: str) -> Caller | None:
    """Look a key or token up in the mirror alone, which may lack a key of the last second."""
    return _authenticate(key, _mirror.get().get)


def find_caller(key: str) -> Caller | None:
    """Look a key or token up in the mirror, and then in the database."""
    if caller := known_caller(key):
        return caller
    return _authenticate(key, _stored_caller) if key.startswith((PREFIX, tokens.PREFIX)) else None


def digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _authenticate(key: str, look_up: Callable[[str], Caller | None]) -> Caller | None:
    """`look_up` finds a key by its digest. A token is valid only while its key is."""
    if not key.startswith(tokens.PREFIX):
        return look_up(digest(key))
    claims = tokens.read(key)
    if claims is None or claims.expires_at <= time.time():
        return None
    maker = look_up(claims.key_digest)
    if maker is None or not maker.may_read_cards:
        return None
    return Caller(maker.account, maker.key_start, frozenset(), maker.max_card_age, claims.end_user)


def _stored_caller(key_digest: str) -> Caller | None:
    row = _valid_keys().filter(digest=key_digest).first()
    return _caller(row) if row else None


def _valid_keys() -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(revoked_at=None).select_related("account")


def _caller(key: ApiKey) -> Caller:
    age = key.account.max_card_age
    return Caller(
        key.account, key.start, frozenset(key.scopes), age.total_seconds() if age else None
    )


def _callers(keys: QuerySet[ApiKey]) -> dict[str, Caller]:
    return {key.digest: _caller(key) for key in keys}


def _update(callers: dict[str, Caller], subjects: set[str]) -> None:
    """Read the changed keys again, and those of the changed accounts."""
    for digests in batched(subjects):
        valid = _callers(_valid_keys().filter(digest__in=digests))
        callers.update(valid)
        for each in set(digests) - valid.keys():
            callers.pop(each, None)
    for ids in batched(Account.ids_in(subjects)):
        callers.update(_callers(_valid_keys().filter(account__in=ids)))


_mirror = Mirror(ApiKey.topic, lambda: _callers(_valid_keys()), _update)
