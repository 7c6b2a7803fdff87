"""The stored copies. A file's name holds its content's digest, so it never changes."""

import itertools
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

PROBE = "images/probe"


def is_forbidden(error: Exception) -> bool:
    """Whether S3 answered 403. Without s3:ListBucket, it does so for a missing file too."""
    response = getattr(error, "response", None)  # As on botocore's ClientError.
    metadata = response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}
    return bool(metadata.get("HTTPStatusCode") == 403)


def _probe() -> None:
    """Raises unless files can be read. After a 403, only a file that exists can show that."""
    try:
        default_storage.exists(PROBE)
    except Exception as error:
        if not is_forbidden(error):
            raise
        default_storage.exists(default_storage.save(PROBE, ContentFile(b"probe")))


_breaker = Breaker("image storage", _probe, (Exception,))  # Each backend raises its own errors.


def read(key: str, digest: str, variant: Variant = ORIGINAL) -> bytes | None:
    with _breaker.guard():
        try:
            with default_storage.open(_name(key, digest, variant)) as file:
                return bytes(file.read())
        except FileNotFoundError:
            return None
        except Exception as error:
            if not is_forbidden(error):
                raise
        _probe()  # If it passes, our keys are good and the 403 stands for a missing file.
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
