"""The fast path for a short message or list whose cards are all cached.

Anything else goes to the view, as does whatever is invalid, so this starts no fetch and words no
error.
"""

import asyncio
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from backends.web import bodies
from backends.web.bodies import Replayable
from backends.web.fast_path import Reply, Scope
from fetcher import links
from fetcher.linkify import Markup
from moderation.accounts import usage
from previews import aliases
from previews.api import fast_path
from previews.api.batches import Batch
from previews.api.parameters import DEFAULT_WAIT, MAX_WAIT
from previews.card_data import CardData
from previews.render import public_card
from previews.upkeep import early_refresh

PATH = "/api/v1/previews"
CONTENT_TYPES = (b"application/json", b"application/json;charset=utf-8")

# Links are sought on the event loop, where accounts do not take turns. These keep that short.
MAX_BODY_BYTES = 1024
MAX_LINK_MARKS = 24  # Every link has a dot or a "://".


class _Query(msgspec.Struct, forbid_unknown_fields=True):
    """The usual fields of `BatchQuery`. A cached card needs neither `wait` nor `fetch`."""

    urls: list[str] | UnsetType = UNSET
    text: str | UnsetType = UNSET
    markup: Markup = "plain"
    lang: str = ""
    wait: Annotated[float, Meta(ge=0, le=MAX_WAIT)] = DEFAULT_WAIT
    fetch: bool = True


_decoder = msgspec.json.Decoder(_Query)


async def answer(scope: Scope, receive: Replayable) -> Reply | None:
    """Answer a request for several cards, or return None to leave it to Django."""
    if scope["path"] != PATH or scope["method"] != "POST":
        return None
    headers = dict(scope["headers"])
    caller = fast_path.caller_in(headers)
    if caller is None or not _has_short_json(scope, headers):
        return None
    try:
        batch, wanted = _parse(await receive.peek())
    except ValueError:
        return None
    if len(wanted) == 1:  # The usual case, which needs no task.
        cards = [await _cached_card(wanted[0], caller.max_card_age)]
    else:
        cards = await asyncio.gather(*(_cached_card(link, caller.max_card_age) for link in wanted))
    if not all(cards):
        return None
    usage.fast_requests[caller.account.pk] += 1
    body = msgspec.json.encode(batch.answer([{"card": card} for card in cards]))
    return Reply(200, fast_path.HEADERS, body, "previews", "hit")


def _has_short_json(scope: Scope, headers: dict[bytes, bytes]) -> bool:
    content_type = headers.get(b"content-type", b"").replace(b" ", b"").lower()
    size = bodies.announced_size(scope, headers) or 0
    return content_type in CONTENT_TYPES and 0 < size <= MAX_BODY_BYTES


def _parse(body: bytes) -> tuple[Batch, list[links.Link]]:
    """Raises `ValueError` for a request that is the view's to answer."""
    if rb"\u0000" in body:
        raise ValueError("The serializer refuses NUL.")
    query = _decoder.decode(body)
    if query.urls is not UNSET and query.text is UNSET:
        batch = Batch.of_list(query.urls)
    elif query.text is not UNSET and query.urls is UNSET:
        if query.text.count(".") + query.text.count("://") > MAX_LINK_MARKS:
            raise ValueError("The message may have many links.")
        batch = Batch.of_message(query.text, query.markup)
    else:
        raise ValueError("Only one of urls and text is allowed.")
    language = links.primary_language(query.lang)
    return batch, [links.parse_link(given, language) for given in batch.inputs]


async def _cached_card(link: links.Link, max_age: float | None) -> CardData | None:
    if aliases.is_alias(link):
        return None
    entry = await fast_path.cached_entry(link.key)
    if entry is None or not fast_path.is_hit(link, entry, max_age):
        return None
    early_refresh.note(link.key, entry)
    return public_card.present(link, entry)
