"""An image's bytes in the format and width asked for. Variants are made on first request."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from backends import current
from backends.counters import Limit
from backends.db.leases import new_token
from backends.outages import Unavailable
from fetcher import sandbox
from imaging import pipeline, storage
from imaging.models import Image
from imaging.storage import ORIGINAL, Variant

LOCK_SECONDS = 10  # Then its holder counts as dead, and the variant is made by another.
LOCK_POLL_SECONDS = 0.02


def read(image: Image, variant: Variant) -> bytes | None:
    """None if the copy is missing. Raises `Unavailable`, or `FetchError` for a broken copy."""
    if not image.is_stored:
        return None
    return read_or_make(image.key, image.digest, variant.of_width(image.width))


def read_or_make(key: str, digest: str, variant: Variant) -> bytes | None:
    """Like `read`, for a variant that is narrower than the copy or has no width."""
    data = storage.read(key, digest, variant)
    if data is not None or variant == ORIGINAL:
        return data
    with _lock(f"variant:{key}-{digest}-{variant.width}.{variant.extension}"):
        return storage.read(key, digest, variant) or _make(key, digest, variant)


def _make(key: str, digest: str, variant: Variant) -> bytes | None:
    original = storage.read(key, digest)
    if original is None:
        return None
    # An isolated worker made the original, so it is untrusted and is decoded in the sandbox.
    data = sandbox.run(pipeline.convert, original, *variant, domain=key, pixels=True)
    with suppress(Unavailable):  # It is then made again for the next request.
        storage.write(key, digest, data, variant)
    return data


@contextmanager
def _lock(name: str) -> Iterator[None]:
    """A lock across processes: a limit of one use, which is refunded to release it."""
    limits, token = [Limit(name, 1, LOCK_SECONDS)], new_token()
    deadline = time.monotonic() + LOCK_SECONDS
    while current.counters().take(limits, token) and time.monotonic() < deadline:
        time.sleep(LOCK_POLL_SECONDS)
    try:
        yield
    finally:
        current.counters().give_back(limits, token)
