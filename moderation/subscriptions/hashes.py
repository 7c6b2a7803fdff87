"""The compact form of a block list: sorted 64-bit hashes, which a sync builds once for everybody.

An entry takes 8 bytes, and each registrable domain 8 more. A match needs no database. Among a
million entries, one look-up in ten trillion meets another entry's hash.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from hashlib import blake2b
from typing import Self

from fetcher import urls
from fetcher.match_keys import host_in, with_equivalents

SHARD_BITS = 6  # A list is stored and loaded in shards, so that it is never in memory twice.
SHARDS = 2**SHARD_BITS
_SHIFT = 64 - SHARD_BITS


def of_entry(entry: str) -> int:
    """The hash of a host, or of a match key, which unlike a host has a slash."""
    return int.from_bytes(blake2b(entry.encode(), digest_size=8).digest())


def of_marker(domain: str) -> int:
    """The hash that says that something within a registrable domain is listed."""
    return of_entry(f" {domain}")


def dump(values: Iterable[int]) -> bytes:
    return array("Q", values).tobytes()


class Hashes:
    """A set of hashes, in sorted arrays."""

    def __init__(self) -> None:
        self._shards = [array("Q") for _ in range(SHARDS)]

    def __contains__(self, value: int) -> bool:
        shard = self._shards[value >> _SHIFT]
        place = bisect_left(shard, value)
        return place < len(shard) and shard[place] == value

    def add_unsorted(self, values: Iterable[int]) -> None:
        """Call `sort` before the next look-up."""
        for value in values:
            self._shards[value >> _SHIFT].append(value)

    def sort(self) -> None:
        """Sort the hashes, and drop repeats."""
        for number, shard in enumerate(self._shards):
            self._shards[number] = array("Q", sorted(set(shard)))

    def dump_shard(self, number: int) -> bytes:
        return self._shards[number].tobytes()

    def load_shard(self, number: int, stored: bytes) -> None:
        """Replace a shard. Other threads may be looking hashes up."""
        self._shards[number] = array("Q", stored)

    def dump_without(self, other: "Hashes") -> bytes:
        """The hashes that `other` lacks, as `of_dump` reads them."""
        pairs = zip(self._shards, other._shards, strict=True)
        return b"".join(dump(set(own).difference(theirs)) for own, theirs in pairs)

    @classmethod
    def of_dump(cls, stored: bytes) -> Self:
        entries = cls()
        entries.add_unsorted(array("Q", stored))
        entries.sort()
        return entries

    def covers(self, spots: Iterable[str]) -> bool:
        """Whether any of these match keys is listed, in any spelling or by a host above it."""
        return any(
            of_entry(entry) in self
            for spot in with_equivalents(spots)
            for entry in (spot, *urls.host_and_parents(host_in(spot)))
        )
