"""The cached link: everything needed to answer a visit without the database."""

import random
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec

from backends import current
from backends.cache import ABOVE_ALL_VERSIONS, TOMBSTONE_SECONDS, Put
from moderation import blocklist
from moderation.blocklist import Block, Blocklist
from moderation.models import Change
from previews.card_data import Picture
from shortlinks import destinations
from shortlinks.hosts import Name
from shortlinks.models import ShortLink
from shortlinks.redirect.policy import Destination, Policy

TOPIC = "links"  # Its subjects are "revision domain code".
ADDED_TOPIC = "links-added"  # For imports, which add too many codes to list.

KNOWN_SECONDS = 3600
UNKNOWN_SECONDS = 60


class OwnCard(msgspec.Struct, array_like=True):
    """What the owner has set in place of the target's title, description and image."""

    title: str
    description: str
    picture: Picture | None


class CachedLink(msgspec.Struct, array_like=True, omit_defaults=True, tag=1, gc=False):
    link_id: int
    name: Name
    revision: int
    account_id: int | None
    target: str  # Empty once the link is deleted.
    spot: str
    expires_at: float | None
    forwards_query: bool
    card: OwnCard | None
    policy: Policy | None = None  # None for a plain link.
    redirects: dict[str, list[str]] | None = None  # As in `ShortLink`.

    def aimed_at(self, destination: Destination | None) -> "CachedLink":
        """This link with another of its destinations as the target."""
        if destination is None:
            return self
        return msgspec.structs.replace(self, target=destination.url, spot=destination.spot)

    def spots_through(self, spot: str) -> list[str]:
        """The match key of one of its targets, and those that this is known to redirect to."""
        return [spot, *self.redirects.get(spot, ())] if self.redirects else [spot]

    def used_up(self) -> "CachedLink":
        """This link as it is once its last visit has been taken."""
        policy = msgspec.structs.replace(self.policy or Policy(), is_used_up=True)
        return msgspec.structs.replace(self, policy=policy)

    def has_ended(self, now: float | None = None) -> bool:
        """Whether the link is deleted or has expired."""
        if self.expires_at is None or not self.target:
            return not self.target
        return self.expires_at <= (time.time() if now is None else now)

    def location(self, query: bytes) -> str:
        """The URL to redirect to, with the visitor's query if the link forwards it."""
        if not (query and self.forwards_query):
            return self.target
        if self.policy and self.policy.merges_query:
            return destinations.with_merged_query(self.target, query)
        return destinations.with_query(self.target, query)

    def block(self, query: bytes = b"", blocks: Blocklist | None = None) -> Block | None:
        """What blocks the target, its redirects, the target with this query, or the link itself."""
        blocks = blocks or blocklist.current()
        if blocks.is_empty:
            return None
        spots = self.spots_through(self.spot)
        if query and self.forwards_query:
            spots.append(destinations.spot(self.location(query)))
        return blocks.find(spots) or destinations.block_of_short_link(self.name, blocks)

    def block_of_any_target(self, query: bytes = b"") -> Block | None:
        """The first takedown that covers the link or one of its destinations."""
        others = self.policy.destinations() if self.policy else []
        return next(
            filter(None, (self.aimed_at(each).block(query) for each in [None, *others])), None
        )


class Unknown(msgspec.Struct, array_like=True, tag=0):
    """A cached miss: no link had this code when the table was read."""

    read_at: int  # Only for processes of release 0.1.0, which may share the cache.


_decoder: msgspec.msgpack.Decoder[CachedLink | Unknown] = msgspec.msgpack.Decoder(
    CachedLink | Unknown
)
_doubt_misses_until = 0.0


def cache_key(name: Name) -> str:
    return f"link:{name[0]}/{name[1]}"


def decode(value: bytes | None) -> CachedLink | Unknown | None:
    """Decode a cache entry. An unreadable one, or a miss soon after an import, gives None."""
    try:
        entry = _decoder.decode(value) if value else None
    except msgspec.DecodeError:  # Written by another release.
        return None
    return None if isinstance(entry, Unknown) and time.monotonic() < _doubt_misses_until else entry


def remember(found: Mapping[Name, CachedLink | None], read_at: int) -> None:
    """Cache links and misses."""
    current.cache().put_many(as_puts(found, read_at))


def as_puts(found: Mapping[Name, CachedLink | None], read_at: int) -> Iterable[Put]:
    """Their cache writes. Revisions order these, and a miss comes before them all."""
    known = KNOWN_SECONDS * random.uniform(0.8, 1)  # Jitter, to spread out the expiries.
    return (
        Put(
            cache_key(name),
            msgspec.msgpack.encode(route or Unknown(read_at)),
            route.revision if route else 0,
            known if route else UNKNOWN_SECONDS,
        )
        for name, route in found.items()
    )


def announce(links: Iterable[ShortLink]) -> None:
    """Publish edits on the change feed. Call it in the transaction that saves the links."""
    if subjects := [f"{link.revision} {link.domain} {link.code}" for link in links]:
        Change.announce(TOPIC, *subjects)


def revisions_in(subjects: Iterable[str]) -> dict[Name, int]:
    """The latest revision of each link in these change-feed subjects."""
    parts = sorted((subject.split(" ") for subject in subjects), key=lambda part: int(part[0]))
    return {(domain, code): int(revision) for revision, domain, code in parts}


def forget(names: Iterable[Name]) -> None:
    """Invalidate these links in the cache, when their revisions are not known."""
    current.cache().forget(map(cache_key, names), below=ABOVE_ALL_VERSIONS)


def forget_before(revisions: Mapping[Name, int]) -> None:
    """Invalidate these links, and keep a slow reader from caching an earlier revision."""
    keys = defaultdict(list)
    for name, revision in revisions.items():
        keys[revision].append(cache_key(name))
    for revision in keys:
        current.cache().forget(keys[revision], below=revision)


def doubt_unknown_codes(subjects: object = None) -> None:
    """Ignore cached misses until those from before a bulk addition of codes have expired."""
    global _doubt_misses_until
    _doubt_misses_until = time.monotonic() + UNKNOWN_SECONDS + TOMBSTONE_SECONDS
