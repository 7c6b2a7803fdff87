"""The fast path for stored images. It passes on all that needs the table or a conversion."""

import re

from django.utils.http import parse_etags

from backends import current
from backends.cache.per_process import HotEntries
from backends.web.fast_path import Reply, Scope
from imaging.serving import headers, image_cache, recent_files
from imaging.serving.image_cache import CachedImage
from imaging.storage import CONTENT_TYPES, VARIANTS, Variant
from imaging.urls import FILE_NAME
from moderation import change_feed

# By extension and query string.
VARIANT_OF: dict[tuple[str, bytes], Variant] = {
    (each.extension, b"w=%d" % each.width if each.width else b""): each for each in VARIANTS
}

_PATH = re.compile(f"/images/{FILE_NAME}")
_hot: HotEntries[str, CachedImage] = HotEntries()

change_feed.listen(image_cache.TOPIC, lambda subjects: _hot.drop(image_cache.keys_in(subjects)))


async def answer(scope: Scope) -> Reply | None:
    """Answer a request for an image, or return None to leave it to Django."""
    match = _PATH.fullmatch(scope["path"])
    if not (match and scope["method"] in ("GET", "HEAD")):
        return None
    key, digest, extension = match.groups("")
    given, variant = dict(scope["headers"]), VARIANT_OF.get((extension, scope["query_string"]))
    if variant is None or b"if-match" in given:
        return None
    change_feed.require_mirrors()
    image = _hot.get(key) or await _look_up(key)
    if not (image and image.may_serve(digest) and (sent := headers.for_fast_path(given, image))):
        return None

    if b"if-none-match" in given and _is_unmodified(image, given[b"if-none-match"]):
        return Reply(304, [*sent, (b"content-length", b"0")], b"", "image", "hit")
    data = await recent_files.read((key, image.digest, variant.of_width(image.width)))
    if data is None:
        return None
    sent.append((b"content-type", CONTENT_TYPES[extension].encode()))
    sent.append((b"content-length", b"%d" % len(data)))
    return Reply(200, sent, data, "image", "hit")


def _is_unmodified(image: CachedImage, if_none_match: bytes) -> bool:
    """Whether the client has the image already, by the weak comparison of RFC 9110."""
    tags = {tag.removeprefix("W/") for tag in parse_etags(if_none_match.decode("latin-1"))}
    return image.etag in tags or "*" in tags


async def _look_up(key: str) -> CachedImage | None:
    image = image_cache.decode(await current.cache().aget(image_cache.cache_key(key)))
    if image:
        _hot.put(key, image)
    return image
