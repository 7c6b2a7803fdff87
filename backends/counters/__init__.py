"""Rate limits, and hit counts for the early refresh of popular cards."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

DEMAND_SECONDS = 3600
MAX_DEMAND_KEYS = 100_000


class Limit(NamedTuple):
    """A sliding-window rate limit: at most `times` uses in any `seconds`."""

    name: str
    times: int
    seconds: float = 60


class Counters(Protocol):
    """No method raises: while Redis is down, each process enforces the limits on its own."""

    def take(self, limits: Sequence[Limit], use: str) -> float:
        """Count one use against all of the limits, or against none. `use` is its unique id.

        Returns 0 if it was counted, otherwise the seconds to wait before retrying.
        """

    def give_back(self, limits: Sequence[Limit], use: str) -> None:
        """Refund a use that `take` counted."""

    def add_demand(self, counts: Mapping[str, int]) -> None:
        """Add to the hit counts of these keys."""

    def pop_demand(self, *, at_least: int, most: int) -> list[str]:
        """Remove and return up to `most` keys that have `at_least` hits, most hits first."""
