"""The image cache. An entry holds all that is needed to serve a copy, except for its bytes.

An image may be served while neither it nor one of the cards that use it is taken down. An entry
names one such card. If a takedown covers that card, the table decides, and may find another.
"""

from collections.abc import Collection, Iterable
from datetime import timedelta

import msgspec
from django.db import transaction

from backends import current
from backends.batches import batched
from backends.cache import ABOVE_ALL_VERSIONS
from imaging.models import Image, Purpose
from moderation import blocklist
from moderation.models import Change

TOPIC = "images"  # A subject is a list of images' keys, with spaces between them.
KEYS_A_SUBJECT = 200
LIFETIME = timedelta(days=1)


class CachedImage(msgspec.Struct, array_like=True, frozen=True):
    digest: str
    width: int
    is_icon: bool
    spots: list[str]  # The match keys of the image, and of one card that uses it.

    @property
    def etag(self) -> str:
        return f'"{self.digest}"'

    def may_serve(self, digest: str) -> bool:
        """Whether an address with this digest is the current one, and no takedown applies."""
        return digest == ("" if self.is_icon else self.digest) and not blocklist.find(self.spots)


_decoder = msgspec.msgpack.Decoder(CachedImage)


def entry_of(image: Image, user_spots: Iterable[str] = ()) -> CachedImage:
    is_icon = image.purpose == Purpose.ICON
    return CachedImage(image.digest, image.width, is_icon, [*image.spots, *user_spots])


def remember(image: Image, user_spots: Iterable[str], lifetime: timedelta = LIFETIME) -> None:
    """Cache a stored image, with the match keys of one of its current references."""
    key, value = cache_key(image.key), msgspec.msgpack.encode(entry_of(image, user_spots))
    version, seconds = image.version, lifetime.total_seconds()
    transaction.on_commit(lambda: current.cache().put(key, value, version=version, seconds=seconds))


def cached(key: str) -> CachedImage | None:
    return decode(current.cache().get(cache_key(key)))


def decode(value: bytes | None) -> CachedImage | None:
    try:
        return _decoder.decode(value) if value else None
    except msgspec.DecodeError:  # Written by another release.
        return None


def invalidate(keys: Collection[str]) -> None:
    """Have every process drop these images' entries, after a change to what an entry holds."""
    if keys:
        Change.announce(TOPIC, *(" ".join(some) for some in batched(keys, KEYS_A_SUBJECT)))


def keys_in(subjects: Iterable[str]) -> list[str]:
    return [key for subject in subjects for key in subject.split()]


def forget(subjects: Iterable[str]) -> None:
    current.cache().forget(map(cache_key, keys_in(subjects)), below=ABOVE_ALL_VERSIONS)


def cache_key(key: str) -> str:
    return f"image:{key}"
