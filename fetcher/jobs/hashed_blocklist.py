"""Takedowns as hashes, so that an isolated worker can enforce them without seeing the list."""

from collections.abc import Collection, Iterable
from typing import Self

from msgspec import Struct

from fetcher import links, urls
from fetcher.match_keys import host_in, match_key_of, with_equivalents

MARK_LENGTH = 16


class HashedBlocklist(Struct, frozen=True, array_like=True):
    """Hashes of the hosts, match keys and match key prefixes that are taken down."""

    marks: frozenset[str] = frozenset()
    prefix_lengths: frozenset[int] = frozenset()

    @classmethod
    def of(cls, hosts: Iterable[str], spots: Iterable[str], prefixes: Collection[str]) -> Self:
        return cls(_marks(hosts, spots, prefixes), frozenset(map(len, prefixes)))

    def allow(self, url: str) -> bool:
        """Whether `url` is a web address that no takedown covers."""
        address = urls.resolve(url, url)
        if address is None:
            return False
        spots = with_equivalents([match_key_of(address)])
        hosts = [name for spot in spots for name in urls.host_and_parents(host_in(spot))]
        prefixes = [spot[:length] for spot in spots for length in self.prefix_lengths]
        return self.marks.isdisjoint(_marks(hosts, spots, prefixes))


def _marks(hosts: Iterable[str], spots: Iterable[str], prefixes: Iterable[str]) -> frozenset[str]:
    kinds = {"host": hosts, "spot": spots, "prefix": prefixes}
    return frozenset(
        links.digest(f"{kind} {text}")[:MARK_LENGTH] for kind in kinds for text in kinds[kind]
    )
