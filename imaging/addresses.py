"""The public addresses of our copies, there and back."""

import re

from django.conf import settings

from fetcher import urls
from imaging.models import Image
from imaging.storage import VARIANTS
from imaging.urls import FILE_NAME

_PATH = re.compile(rf"/images/{FILE_NAME}")


def image_at(address: str) -> Image | None:
    """None for an address that is not of our images. Raises `InvalidURL` if it only looks so."""
    url = urls.parse(address)
    match = _PATH.fullmatch(url.pathname)
    if not match or url.hostname != urls.parse(settings.LINKCARD_PUBLIC_URL).hostname:
        return None
    if image := Image.find(match["key"]):
        return image
    raise urls.InvalidURL("There is no such image of ours.")


def source_at(address: str) -> str | None:
    image = image_at(address)
    return image.source if image else None


def of_all_variants(path: str) -> list[str]:
    stem = settings.LINKCARD_PUBLIC_URL + path.removesuffix("webp")
    return [f"{stem}{extension}{f'?w={width}' if width else ''}" for extension, width in VARIANTS]
