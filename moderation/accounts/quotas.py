"""Rate limits on the fetches that a caller starts. Cached cards do not count."""

from collections.abc import Sequence

from backends import current
from backends.counters import Limit
from backends.errors import RateLimited
from fetcher.links import digest
from moderation.accounts.keys import Caller
from moderation.models import Account


def limits_of(caller: Caller, named_user: str) -> list[Limit]:
    """`named_user` is the X-End-User header, which cannot replace a token's own user."""
    return fetch_limits(caller.account, caller.end_user or named_user)


def fetch_limits(account: Account, end_user: str = "") -> list[Limit]:
    limits = [Limit(f"account:{account.pk}", account.fetches_per_minute)]
    if end_user := end_user.strip():
        name = f"user:{account.pk}:{digest(end_user)}"
        limits.append(Limit(name, account.end_user_fetches_per_minute))
    return [limit for limit in limits if limit.times]


def charge(limits: Sequence[Limit], use: str, message: str = "") -> None:
    """Count one use against the limits. Raises `RateLimited` if one of them is reached."""
    if limits and (seconds := current.counters().take(limits, use)):
        raise RateLimited(message or "Too many fetches were started in the last minute.", seconds)


def refund(limits: Sequence[Limit], use: str) -> None:
    current.counters().give_back(limits, use)
