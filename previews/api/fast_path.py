"""The fast path for plain preview requests. Anything unusual or invalid goes to the view."""

import time
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

import msgspec

from backends import current, shares
from backends.cache.per_process import HotEntries
from backends.db.threads import SharedQueries
from backends.errors import RateLimited
from backends.outages import Unavailable
from backends.process import tracing
from backends.waiting import waiters
from backends.web.fast_path import Reply, Scope
from fetcher import links
from fetcher.match_keys import match_keys_of
from moderation import blocklist, change_feed
from moderation.accounts import keys, quotas, usage
from moderation.models import Takedown
from previews import aliases, card_cache, cards
from previews.api.parameters import DEFAULT_WAIT, MAX_WAIT
from previews.api.views import RETRY_SECONDS
from previews.card_cache import CachedCard
from previews.models import Override
from previews.pipeline import publish
from previews.render import public_card
from previews.upkeep import early_refresh

PATH = "/api/v1/preview"
PARAMETERS = {b"url", b"wait", b"lang"}
HEADERS = [
    (b"content-type", b"application/json"),
    (b"x-content-type-options", b"nosniff"),
]
PENDING_HEADERS = [*HEADERS, (b"retry-after", b"%d" % RETRY_SECONDS)]


class _Query(NamedTuple):
    link: links.Link
    wait: float


_hot: HotEntries[bytes, tuple[Reply, CachedCard]] = HotEntries()
_table_queries: SharedQueries[CachedCard | None] = SharedQueries()

for _topic in (Takedown.topic, Override.topic, card_cache.TOPIC):
    change_feed.listen(_topic, lambda subjects: _hot.clear())


async def answer(scope: Scope) -> Reply | None:
    """Answer a preview request, or return None to leave it to Django."""
    if scope["path"] != PATH or scope["method"] != "GET":
        return None
    headers = dict(scope["headers"])
    caller = caller_in(headers)
    if caller is None:
        return None
    query_string, max_age = scope["query_string"], caller.max_card_age
    if (hot := _hot.get(query_string)) and (not max_age or hot[1].is_young(time.time(), max_age)):
        usage.fast_requests[caller.account.pk] += 1
        return hot[0]
    query = _parse(query_string)
    if query is None:
        return None

    key = query.link.key
    entry = await cached_entry(key)
    if entry is None or not is_hit(query.link, entry, max_age):
        if query.link.is_scheme_guessed:
            return None  # The view may have to fall back to http.
        limits = quotas.limits_of(caller, headers.get(b"x-end-user", b"").decode("latin-1"))
        claimant = shares.Claimant(shares.owner_of_account(caller.account.pk))
        with tracing.on_behalf_of(tracing.id_of(headers)), shares.on_behalf_of(claimant):
            answered = await _miss(query, cards.RequestOptions(limits, max_age), entry)
        usage.fast_requests[caller.account.pk] += answered is not None  # Or the view counts it.
        return answered
    usage.fast_requests[caller.account.pk] += 1
    early_refresh.note(key, entry)
    reply = _reply(query.link, entry, "hit")
    _hot.put(query_string, (reply, entry))
    return reply


async def cached_entry(key: str) -> CachedCard | None:
    return card_cache.decode(await current.cache().aget(card_cache.cache_key(key)))


def is_hit(link: links.Link, entry: CachedCard, max_age: float | None) -> bool:
    """Whether the entry is the link's answer, with nothing to fetch or to wait for."""
    falls_back = link.is_scheme_guessed and entry.is_not_listening
    return not falls_back and entry.suffices(time.time(), max_age)


async def _miss(
    query: _Query, terms: cards.RequestOptions, outdated: CachedCard | None
) -> Reply | None:
    link = query.link
    if blocklist.find(match_keys_of(link.url)):  # Needs no database, which may be down.
        return _reply(link, None, "hit")
    entry: CachedCard | None = waiters.latest(publish.topic_of(link.key))
    if entry is None or not entry.is_busy:
        try:
            query_key = (link.key, terms.max_age)
            entry = await _table_queries.run(query_key, cards.consult_table, link, terms, outdated)
        except RateLimited:
            return None  # The query is shared, so this may be another caller's limit: ask the view.
        except Unavailable:
            if not (outdated and outdated.can_stand_in(time.time())):
                raise
            return _reply(link, outdated, "hit")
    watch = cards.watch(link, entry, terms.max_age)
    outcome = "table" if watch.is_done else "miss"
    if query.wait:
        await waiters.wait([watch], query.wait)
    return _reply(link, watch.latest, outcome)


def caller_in(headers: dict[bytes, bytes]) -> keys.Caller | None:
    """The caller, if a fast path may give it cards."""
    if b"origin" in headers:  # Django handles CORS.
        return None
    change_feed.require_mirrors()
    authorization, api_key = headers.get(b"authorization", b""), headers.get(b"x-api-key", b"")
    caller = keys.known_caller(
        keys.presented(authorization.decode("latin-1"), api_key.decode("latin-1"))
    )
    return caller if caller and caller.may_read_cards else None


def _parse(query_string: bytes) -> _Query | None:
    try:
        given = dict(part.split(b"=", 1) for part in query_string.split(b"&"))
        if not given.keys() <= PARAMETERS:
            return None
        wait = float(given.get(b"wait", DEFAULT_WAIT))
        language = links.primary_language(_text(given[b"lang"])) if b"lang" in given else ""
        link = links.parse_link(_text(given.get(b"url", b"")), language)
    except ValueError:
        return None
    return _Query(link, wait) if 0 <= wait <= MAX_WAIT and not aliases.is_alias(link) else None


def _text(value: bytes) -> str:
    # `unquote_to_bytes` is slow for each escape, and most links have only these.
    value = value.replace(b"+", b" ").replace(b"%2F", b"/").replace(b"%3A", b":")
    return (unquote_to_bytes(value) if b"%" in value else value).decode()


def _reply(link: links.Link, entry: CachedCard | None, outcome: str) -> Reply:
    card = public_card.present(link, entry)
    status, headers = (
        (202, PENDING_HEADERS) if card.status == card_cache.PENDING else (200, HEADERS)
    )
    return Reply(status, headers, msgspec.json.encode(card), "preview", outcome)
