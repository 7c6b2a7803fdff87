"""An image's bytes in the format and width asked for. Variants are made on first request."""

from contextlib import suppress

from backends.outages import Unavailable
from fetcher import sandbox
from imaging import pipeline, storage
from imaging.models import Image
from imaging.storage import ORIGINAL, Variant


def read(image: Image, variant: Variant) -> bytes | None:
    """None if the copy is missing. Raises `Unavailable`, or `FetchError` for a broken copy."""
    if not image.is_stored:
        return None
    if variant.width and variant.width >= image.width:
        variant = variant._replace(width=None)
    data = storage.read(image.key, image.digest, variant)
    if data is not None or variant == ORIGINAL:
        return data
    original = storage.read(image.key, image.digest)
    if original is None:
        return None
    # An isolated worker made the original, so it is untrusted and is decoded in the sandbox.
    data = sandbox.run(pipeline.convert, original, *variant, domain=image.key, pixels=True)
    with suppress(Unavailable):  # It is then made again for the next request.
        storage.write(image.key, image.digest, data, variant)
    return data
