"""The takedowns and block lists in force, held in each process so that every read is checked."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from backends.batches import batched
from fetcher import sites, urls
from fetcher.jobs.hashed_blocklist import HashedBlocklist
from fetcher.match_keys import host_in, match_key_of, with_equivalents
from moderation.change_feed import Mirror
from moderation.models import Exemption, Reach, Subscription, Takedown
from moderation.subscriptions import hashes
from moderation.subscriptions.hashes import Hashes
from moderation.subscriptions.listed import Lists

CACHED_HOSTS = 16_384
CACHED_SPOTS = 2048  # Of the hosts on which something may be blocked.


class Block(NamedTuple):
    """A takedown, or the entry of a block list, as the blocklist holds it."""

    takedown_id: int  # 0 for a list's entry.
    reach: str
    target: str  # For a listed URL, its match key.
    category: str
    list_name: str = ""


class _Place(NamedTuple):
    """Where a block is filed: under a host, a match key, or the host of a match key's prefix."""

    host: str
    key: str
    prefix: str = ""


class Blocklist:
    """Threads may read it while one changes it, because a key's blocks are replaced as a whole."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.lists = Lists()
        self.exemptions: Blocklist | None = None  # What the lists do not apply to.
        self.domains: Counter[str] = Counter()  # Registrable domains with anything taken down.
        self._affected_hosts: Counter[str] = Counter()
        self._filed: dict[str, tuple[tuple[str, Block], ...]] = {}  # Each with its prefix, or "".
        self._by_id: dict[int, Block] = {}
        for block in blocks:
            self._add(block)
        self.note_change()

    def find(self, spots: Collection[str]) -> Block | None:
        """The first block that covers any of these match keys."""
        if not self.is_empty:
            for spot in spots:
                test = self._test_cached(spot.partition("/")[0])
                if test and test(spot):
                    return next(self.matches(spots), None)
        return None

    def matches(self, spots: Iterable[str]) -> Iterator[Block]:
        """Every block that covers any of these match keys, or another spelling of one.

        Takedowns come before the entries of lists.
        """
        spellings = [with_equivalents([spot]) for spot in spots]
        for spot in (spot for same in spellings for spot in same):
            for key in (spot, *urls.host_and_parents(host_in(spot))):
                for prefix, block in self._filed.get(key, ()):
                    if not prefix or (spot.startswith(prefix) and key == host_in(spot)):
                        yield block
        if self.lists:
            for same in spellings:
                yield from self._listed(same)

    def affects(self, domain: str) -> bool:
        """Whether anything within a registrable domain may be blocked."""
        return domain in self.domains or bool(self.lists.within(urls.host_and_parents(domain)))

    @property
    def exclusions(self) -> HashedBlocklist:
        """The takedowns as hashes, for isolated workers."""
        return self._exclusions()

    def replace(self, takedown_ids: Iterable[int], blocks: Iterable[Block]) -> None:
        """Put `blocks` in the place of these takedowns. Call `note_change` afterwards."""
        outdated = [self._by_id.pop(pk) for pk in takedown_ids if pk in self._by_id]
        for block in blocks:  # First, so that a takedown that stays has no gap.
            self._add(block)
        for block in outdated:
            self._remove(block)

    def note_change(self) -> None:
        """Start new caches. A thread that is filling an old one can then do no harm."""
        self._test_cached = functools.lru_cache(CACHED_HOSTS)(self._test_for)
        self._is_blocked = functools.lru_cache(CACHED_SPOTS)(lambda spot: any(self.matches([spot])))
        self._exclusions = functools.cache(self._hashed)
        self.is_empty = not (self.domains or self.lists)

    def _test_for(self, authority: str) -> Callable[[str], bool] | None:
        """The cheapest test of whether a match key of this host may be blocked. None if none is."""
        host = host_in(authority)
        site, names = sites.current().find(host), urls.host_and_parents(host)
        if site.spellings:  # Its pages may be blocked under another host.
            return self._is_blocked
        lists = self.lists.within(names)
        if not lists and self._affected_hosts.keys().isdisjoint(names):
            return None
        prefixes = tuple(prefix for prefix, _ in self._filed.get(host, ()))
        has_block_above = any(name in self._filed for name in names[1:]) or any(
            hashes.of_entry(name) in entries for entries in lists for name in names
        )
        if site is not sites.UNKNOWN or has_block_above:
            return self._is_blocked
        return functools.partial(self._is_named, prefixes, lists)

    def _is_named(self, prefixes: tuple[str, ...], lists: list[Hashes], spot: str) -> bool:
        """For a host whose keys have one spelling. A takedown of all of it has the prefix ""."""
        if spot in self._filed or spot.startswith(prefixes):
            return True
        value = hashes.of_entry(spot) if lists else 0
        for entries in lists:  # noqa: SIM110 (A generator would double the cost.)
            if value in entries:
                return True
        return False

    def _listed(self, spellings: list[str]) -> Iterator[Block]:
        for spot in spellings:
            for listing, reach, entry in self.lists.matches(spot, host_in(spot)):
                if self.exemptions and self.exemptions.find(spellings[:1]):
                    return
                yield Block(0, reach, entry, listing.category, listing.name)

    def _hashed(self) -> HashedBlocklist:
        filed = [(key, prefix) for key, found in self._filed.copy().items() for prefix, _ in found]
        whole = [key for key, prefix in filed if not prefix]
        return HashedBlocklist.of(
            hosts=[key for key in whole if "/" not in key],
            spots=[key for key in whole if "/" in key],
            prefixes=[prefix for _, prefix in filed if prefix],
        )

    def _add(self, block: Block) -> None:
        self._by_id[block.takedown_id] = block
        for host, key, prefix in _places_of(block):
            self._filed[key] = ((prefix, block), *self._filed.get(key, ()))
            self._affected_hosts[host] += 1
            self.domains[urls.domain_of(host)] += 1

    def _remove(self, block: Block) -> None:
        for host, key, _ in _places_of(block):
            if others := tuple(each for each in self._filed.get(key, ()) if each[1] is not block):
                self._filed[key] = others
            else:
                self._filed.pop(key, None)
            for counts, name in (self._affected_hosts, host), (self.domains, urls.domain_of(host)):
                counts[name] -= 1
                if not counts[name]:
                    del counts[name]


def _places_of(block: Block) -> Iterator[_Place]:
    if block.reach == Reach.DOMAIN:
        yield _Place(block.target, block.target)
        return
    spots = with_equivalents([match_key_of(block.target)])
    for spot in spots:
        host = host_in(spot)
        is_same_path = spot.partition("/")[2] == spots[0].partition("/")[2]
        # A prefix whose last segment is whole must not cover /a/12 by covering /a/1.
        is_whole = block.target.endswith("/") or not is_same_path
        if block.reach == Reach.URL:
            yield _Place(host, spot)
        elif is_whole and not spot.endswith("/"):
            yield _Place(host, spot)
            yield from (_Place(host, host, f"{spot}{mark}") for mark in "/?")
        else:
            yield _Place(host, host, spot)


def _blocks_of(takedowns: QuerySet[Takedown]) -> Iterator[Block]:
    in_force = takedowns.filter(restored_at=None).order_by("id")
    return (Block(*row) for row in in_force.values_list("id", "reach", "target", "category"))


def _exemptions() -> Blocklist:
    rows = Exemption.objects.values_list("id", "reach", "target")
    return Blocklist(Block(*row, category="") for row in rows)


def _load() -> Blocklist:
    blocks = Blocklist(_blocks_of(Takedown.objects.all()))
    blocks.exemptions, blocks.lists = _exemptions(), _lists
    _lists.load()
    blocks.note_change()
    return blocks


def _update(blocks: Blocklist, subjects: set[str]) -> None:
    try:
        for ids in batched(Takedown.ids_in(subjects)):
            blocks.replace(ids, list(_blocks_of(Takedown.objects.filter(id__in=ids))))
        if Exemption.ids_in(subjects):
            blocks.exemptions = _exemptions()
        if ids := Subscription.ids_in(subjects):
            blocks.lists.load(ids)
    finally:
        blocks.note_change()


_lists = Lists()  # Outlives a reload, which so needs no memory for a second copy.
_mirror = Mirror(Takedown.topic, _load, _update)


def current() -> Blocklist:
    return _mirror.get()


def find(spots: Collection[str]) -> Block | None:
    return _mirror.get().find(spots)
