"""The stored copies. A file's name holds its content's digest, so it never changes."""

import itertools
from contextlib import suppress
from typing import Literal, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from backends.outages import Breaker

WIDTHS = (320, 640)
CONTENT_TYPES = {"webp": "image/webp", "jpg": "image/jpeg"}


class Variant(NamedTuple):
    extension: Literal["webp", "jpg"] = "webp"
    width: int | None = None


ORIGINAL = Variant()
VARIANTS = [Variant(*choice) for choice in itertools.product(("webp", "jpg"), (None, *WIDTHS))]  # type: ignore[arg-type]

# Each storage backend has errors of its own.
_breaker = Breaker("image storage", lambda: default_storage.exists("probe"), (Exception,))


def read(key: str, digest: str, variant: Variant = ORIGINAL) -> bytes | None:
    with (
        _breaker.guard(),
        suppress(FileNotFoundError),
        default_storage.open(_name(key, digest, variant)) as file,
    ):
        return bytes(file.read())
    return None


def write(key: str, digest: str, data: bytes, variant: Variant = ORIGINAL) -> None:
    with _breaker.guard():
        default_storage.save(_name(key, digest, variant), _Content(data, variant))


def delete(key: str, digest: str) -> None:
    with _breaker.guard():
        for variant in VARIANTS:
            default_storage.delete(_name(key, digest, variant))


class _Content(ContentFile):  # type: ignore[type-arg]
    """S3 storage takes the type from here; Python 3.11 cannot guess WebP's."""

    def __init__(self, data: bytes, variant: Variant) -> None:
        super().__init__(data)
        self.content_type = CONTENT_TYPES[variant.extension]


def _name(key: str, digest: str, variant: Variant) -> str:
    width = f"-{variant.width}" if variant.width else ""
    return f"images/{key[:2]}/{key[2:4]}/{key}-{digest}{width}.{variant.extension}"
