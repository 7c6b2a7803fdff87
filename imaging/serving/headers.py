"""The headers of a stored image, which the view and the fast path share."""

from django.utils.http import parse_etags

from imaging.serving.image_cache import CachedImage

CACHE_VERSIONED = "public, max-age=31536000, immutable"
CACHE_ICON = "public, max-age=604800"


def of_image(image: CachedImage) -> dict[str, str]:
    """Those of both a 200 and a 304."""
    return {
        "cache-control": CACHE_ICON if image.is_icon else CACHE_VERSIONED,
        "etag": f'"{image.digest}"',
        "access-control-allow-origin": "*",
        "cross-origin-resource-policy": "cross-origin",
    }


def is_unmodified(image: CachedImage, if_none_match: str) -> bool:
    """Whether the client has the image already, by the weak comparison of RFC 9110."""
    tags = (tag.removeprefix("W/") for tag in parse_etags(if_none_match))
    return not {"*", f'"{image.digest}"'}.isdisjoint(tags)
