"""The fast path for stored images. It passes on all that needs the table or a conversion."""

import re
from typing import Literal, cast

from backends import current
from backends.cache.per_process import HotEntries
from backends.web.fast_path import Reply, Scope
from imaging.serving import headers, image_cache, recent_files, standard_headers
from imaging.serving.image_cache import CachedImage
from imaging.storage import CONTENT_TYPES, WIDTHS, Variant
from imaging.urls import FILE_NAME
from moderation import change_feed

WIDTH_OF_QUERY = {b"": None} | {b"w=%d" % width: width for width in WIDTHS}

_PATH = re.compile(f"/images/{FILE_NAME}")
_hot: HotEntries[str, CachedImage] = HotEntries()

change_feed.listen(image_cache.TOPIC, lambda subjects: _hot.drop(image_cache.keys_in(subjects)))


async def answer(scope: Scope) -> Reply | None:
    """Answer a request for an image, or return None to leave it to Django."""
    match = _PATH.fullmatch(scope["path"])
    if not (match and scope["method"] in ("GET", "HEAD")):
        return None
    given = dict(scope["headers"])
    standard = standard_headers.for_request(given)
    if standard is None or scope["query_string"] not in WIDTH_OF_QUERY or b"if-match" in given:
        return None
    change_feed.require_mirrors()
    key, digest, extension = match.groups("")
    image = _hot.get(key) or await _look_up(key)
    if image is None or not image.may_serve(digest):
        return None

    sent = [(name.encode(), value.encode()) for name, value in headers.of_image(image).items()]
    tags = given.get(b"if-none-match")
    if tags and headers.is_unmodified(image, tags.decode("latin-1")):
        return Reply(304, [*sent, *standard, (b"content-length", b"0")], b"", "image", "hit")
    variant = Variant(
        cast(Literal["webp", "jpg"], extension), WIDTH_OF_QUERY[scope["query_string"]]
    )
    data = await recent_files.read((key, image.digest, variant.of_width(image.width)))
    if data is None:
        return None
    sent.append((b"content-type", CONTENT_TYPES[extension].encode()))
    sent.append((b"content-length", b"%d" % len(data)))
    return Reply(200, sent + standard, data, "image", "hit")


async def _look_up(key: str) -> CachedImage | None:
    image = image_cache.decode(await current.cache().aget(image_cache.cache_key(key)))
    if image:
        _hot.put(key, image)
    return image
