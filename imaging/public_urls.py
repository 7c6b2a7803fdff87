"""Build the public URLs of our image copies, and find the image behind such a URL."""

import re

from django.conf import settings

from fetcher import urls
from imaging.models import Image
from imaging.storage import VARIANTS
from imaging.urls import FILE_NAME

_PATH = re.compile(rf"/images/{FILE_NAME}")


def image_at(address: str) -> Image | None:
    """The image at one of our image URLs, else None. Raises `InvalidURL` if there is none there."""
    url = urls.parse(address)
    match = _PATH.fullmatch(url.pathname)
    if not match or url.hostname != urls.parse(settings.LINKCARD_PUBLIC_URL).hostname:
        return None
    if image := Image.find(match["key"]):
        return image
    raise urls.InvalidURL("There is no such image of ours.")


def source_at(address: str) -> str | None:
    """The original URL of the image at one of our image URLs."""
    image = image_at(address)
    return image.source if image else None


def of_all_variants(path: str) -> list[str]:
    """The public URL of an image in each format and width."""
    stem = settings.LINKCARD_PUBLIC_URL + path.removesuffix("webp")
    return [f"{stem}{extension}{f'?w={width}' if width else ''}" for extension, width in VARIANTS]
