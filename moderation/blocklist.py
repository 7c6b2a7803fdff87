"""The takedowns in force, held in each process so that every read can be checked against them."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from fetcher import urls
from fetcher.jobs.hashed_blocklist import HashedBlocklist
from fetcher.match_keys import host_in, match_key_of, with_equivalents
from moderation.change_feed import Mirror
from moderation.models import Reach, Takedown


class Block(NamedTuple):
    """A takedown, as the blocklist holds it."""

    takedown_id: int
    reach: str
    target: str
    category: str


class Blocklist:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self._hosts: defaultdict[str, list[Block]] = defaultdict(list)
        self._urls: defaultdict[str, list[Block]] = defaultdict(list)
        self._prefixes: defaultdict[str, list[tuple[str, Block]]] = defaultdict(list)
        self.domains: set[str] = set()  # Registrable domains with anything taken down.
        self._affected_hosts: set[str] = set()
        self._may_match_cached = functools.lru_cache(4096)(self._may_match)  # Nearly always False.
        for block in blocks:
            self._add(block)

    def find(self, spots: Collection[str]) -> Block | None:
        """The first takedown that covers any of these match keys."""
        if self.domains:
            for spot in with_equivalents(spots):
                if self._may_match_cached(spot.partition("/")[0]):
                    return next(self.matches(spots), None)
        return None

    def matches(self, spots: Iterable[str]) -> Iterator[Block]:
        """Every takedown that covers any of these match keys, or another spelling of one."""
        for spot in with_equivalents(spots):
            host = host_in(spot)
            yield from self._urls.get(spot, ())
            for prefix, block in self._prefixes.get(host, ()):
                if spot.startswith(prefix):
                    yield block
            for name in urls.host_and_parents(host):
                yield from self._hosts.get(name, ())

    @functools.cached_property
    def exclusions(self) -> HashedBlocklist:
        """The blocklist as hashes, for isolated workers."""
        prefixes = [prefix for found in self._prefixes.values() for prefix, _ in found]
        return HashedBlocklist.of(self._hosts, self._urls, prefixes)

    def _may_match(self, authority: str) -> bool:
        return not self._affected_hosts.isdisjoint(urls.host_and_parents(host_in(authority)))

    def _add(self, block: Block) -> None:
        if block.reach == Reach.DOMAIN:
            self._hosts[block.target].append(block)
            self._note_host(block.target)
            return
        spots = with_equivalents([match_key_of(block.target)])
        for spot in spots:
            self._note_host(host_in(spot))
            if block.reach == Reach.URL:
                self._urls[spot].append(block)
            else:
                is_same_path = spot.partition("/")[2] == spots[0].partition("/")[2]
                self._add_prefix(
                    spot, block, is_whole=block.target.endswith("/") or not is_same_path
                )

    def _add_prefix(self, spot: str, block: Block, *, is_whole: bool) -> None:
        """`is_whole` says that its last segment is: it must not cover /a/12 by covering /a/1."""
        if is_whole and not spot.endswith("/"):
            self._urls[spot].append(block)
            self._prefixes[host_in(spot)] += [(f"{spot}/", block), (f"{spot}?", block)]
        else:
            self._prefixes[host_in(spot)].append((spot, block))

    def _note_host(self, host: str) -> None:
        self._affected_hosts.add(host)
        self.domains.add(urls.domain_of(host))


def _load() -> Blocklist:
    in_force = Takedown.objects.filter(restored_at=None).order_by("-id")
    return Blocklist(map(Block._make, in_force.values_list("id", "reach", "target", "category")))


_mirror = Mirror(Takedown.topic, _load)


def current() -> Blocklist:
    return _mirror.get()


def find(spots: Collection[str]) -> Block | None:
    return _mirror.get().find(spots)
