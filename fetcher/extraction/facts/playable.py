"""The video or audio file that a page offers for playing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fetcher.extraction.addresses import parts_of, player_address
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.fields.images import pixels
from fetcher.extraction.markup import Query
from fetcher.extraction.page import Media

_BY_EXTENSION = {
    extension: content_type
    for content_type, extensions in {
        "video/mp4": "mp4 m4v",
        "video/webm": "webm",
        "video/ogg": "ogv",
        "video/quicktime": "mov",
        "audio/mpeg": "mp3",
        "audio/mp4": "m4a",
        "audio/aac": "aac",
        "audio/ogg": "ogg oga opus",
        "audio/flac": "flac",
        "audio/wav": "wav",
    }.items()
    for extension in extensions.split()
}
# Not playlists, Flash or Facebook's own "audio/vnd.facebook.bridge".
_PLAYABLE = re.compile(r"(?:video|audio)/(?!.*mpegurl|x-flv|vnd\.)[a-z0-9.+-]{1,40}")
_PLAYERS = Query("video audio")
_SOURCES = Query("source")


class _Offer(NamedTuple):
    source: str
    url: str | None
    content_type: str | None = None
    width: str | None = None
    height: str | None = None


def media(subject: Subject) -> tuple[Media, str] | None:
    for offer in _offers(subject):
        if url := player_address(offer.url, subject.page.base):
            stated = (offer.content_type or "").partition(";")[0].strip().lower()
            extension = parts_of(url).path.rpartition(".")[2].lower()
            content_type = stated if "/" in stated else _BY_EXTENSION.get(extension, "")
            if _PLAYABLE.fullmatch(content_type):
                file = Media(url, content_type, pixels(offer.width), pixels(offer.height))
                return file, offer.source
    return None


def _offers(subject: Subject) -> Iterator[_Offer]:
    page = subject.page
    yield from _open_graph(page, "og:video")
    yield from _open_graph(page, "og:audio")
    for url in page.metas("twitter:player:stream")[:1]:
        parts = ("stream:content_type", "width", "height")
        stated = ("".join(page.metas(f"twitter:player:{part}")[:1]) for part in parts)
        yield _Offer("twitter:player:stream", url, *stated)
    if subject.type not in ("video", "audio"):  # Other pages' clips are decoration or adverts.
        return
    for thing in subject.things:
        for file in (thing, *thing.parts("associatedMedia", "audio", "encoding")):
            keys = ("contentUrl", "encodingFormat", "width", "height")
            yield _Offer(thing.source, *map(file.text, keys))
    if len(players := page.root.find(_PLAYERS, 2)) == 1 and players[0].tag == subject.type:
        for element in (players[0], *players[0].find(_SOURCES, 5)):
            attributes = element.attributes
            yield _Offer(f"html:{subject.type}", attributes.get("src"), attributes.get("type"))


def _open_graph(page: Evidence, root: str) -> Iterator[_Offer]:
    """A page may offer several. A new one starts at the root tag, or where a property repeats."""
    if not page.metas(root, f"{root}:url", f"{root}:secure_url"):
        return
    groups: list[dict[str, str]] = [{}]
    for name, content in page.meta_tags:
        if name.startswith(root) and not name.endswith(":tag"):
            key = name.removeprefix(root)
            if key in groups[-1] or (not key and ":url" in groups[-1]):
                groups.append({})
            groups[-1][key] = content
    for group in groups[:10]:
        for key in (":secure_url", ":url", ""):
            yield _Offer(root, *map(group.get, (key, ":type", ":width", ":height")))
