"""Rate limits, and a tally of what is in demand."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

DEMAND_SECONDS = 3600
MAX_DEMAND_KEYS = 100_000


class Limit(NamedTuple):
    """At most `times` uses in any span of `seconds`."""

    name: str
    times: int
    seconds: float = 60


class Counters(Protocol):
    """No method raises: without the shared store, each process counts for itself."""

    def take(self, limits: Sequence[Limit], use: str) -> float:
        """Count a use, named uniquely, against all limits or none.

        Returns 0 if it was counted, else the seconds until there is room.
        """

    def give_back(self, limits: Sequence[Limit], use: str) -> None: ...

    def add_demand(self, counts: Mapping[str, int]) -> None: ...

    def pop_demand(self, *, at_least: int, most: int) -> list[str]:
        """Remove and return the most wanted keys."""
