"""Getting or refreshing a card, for the API, the fast path, the admin and the commands."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from django.utils import timezone

from backends.counters import Limit
from backends.db.database import OUTAGE_ERRORS
from backends.db.leases import new_token
from backends.errors import RateLimited
from backends.queues import Priority
from backends.waiting import Fallback, Watch
from fetcher import urls
from fetcher.links import Link, link_to
from fetcher.match_keys import match_keys_of
from imaging import attachment
from moderation import blocklist, fetch_gate
from moderation.accounts import quotas, usage
from previews import aliases, card_cache, overrides
from previews.card_cache import CachedCard
from previews.card_data import CardData, Raw, Status
from previews.models import Card
from previews.pipeline import publish, saving
from previews.render import public_card
from previews.upkeep import early_refresh, former_keys


class RequestOptions(NamedTuple):
    """The options of a request for a card."""

    limits: Sequence[Limit] = ()
    max_age: float | None = None
    fetch: bool = True
    priority: Priority = Priority.USER
    sections: bool = False  # Fetch a known page once more if its sections were not read.


USUAL_TERMS = RequestOptions()
TAKEDOWN_SECONDS = 2  # Longest time for a takedown to reach every process.
ONLY_NEW = -1.0  # A `max_age` that no card meets, so a watch waits for the fetch to end.


@dataclass
class PendingCard:
    """A card that may still be pending. Wait for `watch`, then read `card`."""

    link: Link
    watch: Watch[CachedCard | None]
    adjust: Callable[[CardData], CardData] | None = None
    has_fallen_back: bool = False  # To http, from a guessed https.

    @property
    def card(self) -> CardData:
        card = public_card.present(self.link, self.watch.latest)
        return self.adjust(card) if self.adjust else card

    @property
    def raw(self) -> Raw:
        return public_card.raw_of(self.link)

    @property
    def has_missed_sections(self) -> bool:
        """Whether the card's fetch has ended without having been asked for sections."""
        entry = self.watch.latest
        return entry is not None and entry.lacks_sections and not entry.is_busy

    @property
    def is_known(self) -> bool:
        """False if there is no card, and none is being made."""
        entry = self.watch.latest
        return (entry is not None and entry.is_busy) or self.card.status != Status.PENDING

    def href(self, address: str) -> str:
        """Where a click should lead, given the address that was asked for."""
        return urls.over_http(address) if self.has_fallen_back else address

    def or_over_http(self, ask: Callable[[Link], "PendingCard"]) -> Self:
        """If https was only guessed and nothing listens for it, become the http link's card.

        Each scheme keeps its own card, so no page that came over http is shown for an https link.
        """

        def start() -> Watch[CachedCard | None]:
            try:
                plain = ask(link_to(urls.over_http(self.link.address), self.link.language))
            except RateLimited:
                return replace(self.watch, fallback=None)
            self.link, self.adjust, self.has_fallen_back = plain.link, plain.adjust, True
            return plain.watch

        if self.link.is_scheme_guessed:
            self.watch.fallback = Fallback(lambda seen: bool(seen and seen.is_not_listening), start)
            self.watch.fall_back()
        return self


def request(link: Link, terms: RequestOptions = USUAL_TERMS) -> PendingCard:
    """Get the card, and fetch it if needed. Raises `RateLimited`. Not for use in a transaction."""
    link, adjust, is_settled = aliases.resolve(link)
    if is_settled:
        return PendingCard(link, watch(link, None, None), adjust)
    entry = card_cache.cached(link.key)
    if entry and entry.suffices(time.time(), terms.max_age) and not _needs_sections(entry, terms):
        early_refresh.note(link.key, entry)
    else:
        entry = consult_table(link, terms, entry)
    max_age = ONLY_NEW if _needs_sections(entry, terms) else terms.max_age
    answer = PendingCard(link, watch(link, entry, max_age), adjust)
    return answer.or_over_http(lambda plain: request(plain, terms))


def refresh(link: Link, terms: RequestOptions = USUAL_TERMS) -> PendingCard:
    """Fetch the page and its image again, or join a running fetch. Either is charged as a fetch."""
    link, adjust, is_settled = aliases.resolve(link)
    if is_settled:
        return PendingCard(link, watch(link, None, None), adjust)
    card = former_keys.find_card(link) or Card.new(link)
    quotas.charge(terms.limits, new_token())
    if card.lease or blocklist.find([*match_keys_of(link.url), *card.spots]):
        entry: CachedCard | None = card_cache.entry_of(card)
    else:
        overrides.renew_image(card.spots)
        already_charged = terms._replace(limits=())
        entry = _lease_and_queue(
            card, link, already_charged, forced_at=timezone.now(), validators=None
        )
    answer = PendingCard(link, watch(link, entry, ONLY_NEW), adjust)
    return answer.or_over_http(lambda plain: refresh(plain, terms))


def consult_table(
    link: Link, terms: RequestOptions, outdated: CachedCard | None = None
) -> CachedCard | None:
    """After a cache miss, read the card's row and start a fetch if it is missing or expired.

    `outdated` is the expired cached card, which is served if the database is down.
    """
    if blocklist.find(match_keys_of(link.url)):
        return None
    card = None
    try:
        card = former_keys.find_card(link)
        if card is None:
            return _lease_and_queue(Card.new(link), link, terms) if terms.fetch else None
        return _renewed_if_due(card, link, terms)
    except OUTAGE_ERRORS:
        outdated = card_cache.entry_of(card) if card else outdated  # A full disk can still be read.
        if outdated and outdated.can_stand_in(time.time()):
            return outdated
        raise


def watch(link: Link, entry: CachedCard | None, max_age: float | None) -> Watch[CachedCard | None]:
    """What to wait on until the card can be served, or its fetch has ended."""

    def is_final(seen: CachedCard | None) -> bool:
        if seen is None or blocklist.find(seen.spots):
            return True
        if not seen.is_busy:
            # Pending with no fetch means a takedown stopped it. Wait for that to reach us.
            is_just_ended = abs(time.time() - seen.version / 1e6) < TAKEDOWN_SECONDS
            return not (seen.card.status == card_cache.PENDING and is_just_ended)
        return seen.suffices(time.time(), max_age)

    key = link.key
    look = functools.partial(card_cache.stored, key)
    return Watch(publish.topic_of(key), entry, look, is_final, card_cache.decode)


def refresh_wanted(most: int = 500) -> None:
    """Refresh popular cards shortly before they expire."""
    for card in Card.objects.filter(key__in=early_refresh.pop_wanted(most)):
        if card_cache.entry_of(card).nears_expiry(time.time()) and not blocklist.find(card.spots):
            _lease_and_queue(card, card.link, RequestOptions(priority=Priority.BACKGROUND))


def _needs_sections(entry: CachedCard | None, terms: RequestOptions) -> bool:
    return terms.sections and terms.fetch and entry is not None and entry.lacks_sections


def _renewed_if_due(card: Card, link: Link, terms: RequestOptions) -> CachedCard | None:
    entry, now = card_cache.entry_of(card), time.time()
    needs_sections = _needs_sections(entry, terms)
    is_enough = entry.is_fresh(now, terms.max_age) and not needs_sections
    if is_enough or card.lease or blocklist.find(entry.spots):
        card_cache.remember(card.key, entry)
        early_refresh.note(card.key, entry)
        return entry
    if not terms.fetch:
        return entry if now - entry.fetched_at < card_cache.LONGEST_SECONDS else None
    if not entry.can_stand_in(now):
        return _lease_and_queue(card, link, terms)
    if entry.is_young(now, terms.max_age) and not needs_sections:
        # The stale card is served, so the refresh is free.
        return _lease_and_queue(card, link, RequestOptions(priority=Priority.BACKGROUND))
    try:
        return _lease_and_queue(card, link, terms)
    except RateLimited:
        return entry


def _lease_and_queue(
    card: Card, link: Link, terms: RequestOptions, **fields: Any
) -> CachedCard | None:
    """Lease the card and queue its fetch. A caller that loses the race is not charged."""
    had_picture = False
    if not (card._state.adding or card_cache.entry_of(card).can_stand_in(time.time())):
        had_picture = card.picture is not None
        fields |= saving.NOTHING_KNOWN | {"status": Status.PENDING, "fresh_until": None}
    if terms.sections and not card.wants_sections:
        fields |= {"wants_sections": True, "validators": None}  # A 304 would have no sections.
    token = new_token()
    try:
        quotas.charge(terms.limits, token)
    except RateLimited:
        # Another request for this link may have used up the limit. If so, join its fetch.
        if (joined := card_cache.stored(card.key)) and joined.version != card.version:
            return joined
        raise
    if not card.take_lease(token, address=link.address, **fields):
        quotas.refund(terms.limits, token)
        return card_cache.stored(card.key)
    usage.count_for_claimant("fetches")
    if had_picture:
        attachment.detach([card.key])
    if refusal := fetch_gate.send(card, card.fetch_request(terms.priority)):
        saving.finish(card, refusal)
    entry = card_cache.entry_of(card)
    card_cache.remember(card.key, entry)
    return entry
