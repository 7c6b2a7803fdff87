"""The stored copies. A file's name holds its content's digest, so it never changes."""

import itertools
import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from backends import disks
from backends.outages import Breaker

WIDTHS = (320, 640)
CONTENT_TYPES = {"webp": "image/webp", "jpg": "image/jpeg"}


class Variant(NamedTuple):
    extension: Literal["webp", "jpg"] = "webp"
    width: int | None = None

    def of_width(self, width: int) -> "Variant":
        """The variant that serves this one for a copy of this width, which is never enlarged."""
        return Variant(self.extension) if self.width and self.width >= width else self


ORIGINAL = Variant()
VARIANTS = [Variant(*choice) for choice in itertools.product(("webp", "jpg"), (None, *WIDTHS))]  # type: ignore[arg-type]

PROBE = "images/probe"
WRITE_PROBE = "images/write-probe"


def is_forbidden(error: Exception) -> bool:
    """Whether S3 answered 403. Without s3:ListBucket, it does so for a missing file too."""
    return bool(_s3_part(error, "ResponseMetadata").get("HTTPStatusCode") == 403)


def is_out_of_space(error: Exception) -> bool:
    """Whether a write failed because the disk is full or the bucket has reached its quota."""
    return (
        disks.is_out_of_space(error)
        or _s3_part(error, "ResponseMetadata").get("HTTPStatusCode") == 507
        or "QuotaExceeded" in _s3_part(error, "Error").get("Code", "")
    )


def _s3_part(error: Exception, name: str) -> Any:
    response = getattr(error, "response", None)  # As on botocore's ClientError.
    return response.get(name, {}) if isinstance(response, dict) else {}


def _probe() -> None:
    """Raises unless files can be read. After a 403, only a file that exists can show that."""
    try:
        default_storage.exists(PROBE)
    except Exception as error:
        if not is_forbidden(error):
            raise
        default_storage.exists(default_storage.save(PROBE, ContentFile(b"probe")))


def _probe_writing(size: int = 1) -> str:
    return default_storage.save(WRITE_PROBE, ContentFile(os.urandom(size)))


def _has_room() -> bool:
    try:
        default_storage.delete(_probe_writing(disks.ROOM_BYTES))
    except Exception as error:
        return not is_out_of_space(error)
    return True


def _folder() -> Path | None:
    is_local = isinstance(default_storage, FileSystemStorage)
    return Path(default_storage.path("images")) if is_local else None


_breaker = Breaker("image storage", _probe, (Exception,))  # Each backend raises its own errors.
_write_breaker = Breaker("image storage", _probe_writing, (Exception,))
disk = disks.Disk("image storage", _has_room, _folder)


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
    """Raises `Unavailable`. A storage that refuses writes is still read."""
    if disk.has_refused:
        raise disk.refusal()
    with _write_breaker.guard():
        try:
            default_storage.save(_name(key, digest, variant), _Content(data, variant))
            return
        except Exception as error:
            if not is_out_of_space(error):
                raise
    raise disk.refusal()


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
