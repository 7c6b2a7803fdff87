"""Asking for a card. The API, the front, the admin and the commands all come through here."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils import timezone

from backends.counters import Limit
from backends.database import OUTAGE_ERRORS
from backends.leases import new_token
from backends.queues import Priority
from backends.waiting import Watch
from fetcher.links import Link
from fetcher.spots import spots_of
from imaging import attachment
from moderation import blocklist, clearance, quotas
from previews import aliases, demand, entries, presenting, publishing, saving
from previews.entries import Entry
from previews.models import Card
from previews.shapes import CardData, Raw, Status


class Terms(NamedTuple):
    """On what terms a card is asked for."""

    limits: Sequence[Limit] = ()
    max_age: float | None = None
    fetch: bool = True
    priority: Priority = Priority.USER


USUAL_TERMS = Terms()
TAKEDOWN_SECONDS = 2  # In which every process knows of one.
ONLY_NEW = -1.0  # An age that no card has, so that a watch ends only with the fetch.


@dataclass
class Answer:
    """A card that may still be on its way. Wait for `watch`, then read `card`."""

    link: Link
    watch: Watch[Entry | None]
    adjust: Callable[[CardData], CardData] | None = None

    @property
    def card(self) -> CardData:
        card = presenting.present(self.link, self.watch.latest)
        return self.adjust(card) if self.adjust else card

    @property
    def raw(self) -> Raw:
        return presenting.raw_of(self.link)

    @property
    def is_known(self) -> bool:
        """False if there is no card, and none is being made."""
        entry = self.watch.latest
        return (entry is not None and entry.is_busy) or self.card.status != Status.PENDING


def request(link: Link, terms: Terms = USUAL_TERMS) -> Answer:
    """Starts a fetch if one is needed. Raises `RateLimited`. Not for use inside a transaction."""
    link, adjust, is_settled = aliases.resolve(link)
    if is_settled:
        return Answer(link, watch(link, None, None), adjust)
    entry = entries.cached(link.key)
    if entry and entry.suffices(time.time(), terms.max_age):
        demand.note(link.key, entry)
    else:
        entry = consult_table(link, terms, entry)
    return Answer(link, watch(link, entry, terms.max_age), adjust)


def refresh(link: Link, terms: Terms = USUAL_TERMS) -> Answer:
    """Fetch the page and its image anew, or join the fetch under way. Either counts as one."""
    link, adjust, is_settled = aliases.resolve(link)
    if is_settled:
        return Answer(link, watch(link, None, None), adjust)
    card = Card.find(link.key) or Card.new(link)
    quotas.charge(terms.limits, new_token())
    if card.lease or blocklist.find(card.spots):
        entry: Entry | None = entries.entry_of(card)
    else:
        paid = terms._replace(limits=())
        entry = _start(card, link, paid, forced_at=timezone.now(), validators=None)
    return Answer(link, watch(link, entry, ONLY_NEW), adjust)


def consult_table(link: Link, terms: Terms, outdated: Entry | None = None) -> Entry | None:
    """For a link that the cache cannot answer for. `outdated` is what the cache has."""
    if blocklist.find(spots_of(link.url)):
        return None
    try:
        card = Card.find(link.key)
        if card is None:
            return _start(Card.new(link), link, terms) if terms.fetch else None
        return _renewed_if_due(card, link, terms)
    except OUTAGE_ERRORS:
        if outdated and outdated.can_stand_in(time.time()):
            return outdated
        raise


def watch(link: Link, entry: Entry | None, max_age: float | None) -> Watch[Entry | None]:
    def is_final(seen: Entry | None) -> bool:
        if seen is None or blocklist.find(seen.spots):
            return True
        if not seen.is_busy:
            # Pending without a fetch: a takedown ended it, which this process may hear of late.
            is_just_ended = time.time() - seen.version / 1e6 < TAKEDOWN_SECONDS
            return not (seen.card.status == entries.PENDING and is_just_ended)
        return seen.suffices(time.time(), max_age)

    key = link.key
    look = functools.partial(entries.stored, key)
    return Watch(publishing.topic_of(key), entry, look, is_final, entries.decode)


def refresh_wanted(most: int = 500) -> None:
    """Renew the cards that are still being asked for as they near their end."""
    for card in Card.objects.filter(key__in=demand.pop_wanted(most)):
        if entries.entry_of(card).nears_expiry(time.time()) and not blocklist.find(card.spots):
            _start(card, card.link, Terms(priority=Priority.BACKGROUND))


def _renewed_if_due(card: Card, link: Link, terms: Terms) -> Entry | None:
    entry, now = entries.entry_of(card), time.time()
    if entry.is_fresh(now, terms.max_age) or card.lease or blocklist.find(entry.spots):
        entries.remember(card.key, entry)
        demand.note(card.key, entry)
        return entry
    if not terms.fetch:
        return entry if now - entry.fetched_at < entries.LONGEST_SECONDS else None
    if not entry.can_stand_in(now):
        return _start(card, link, terms)
    if entry.is_young(now, terms.max_age):  # Nobody waits for it, and cached cards are free.
        return _start(card, link, Terms(priority=Priority.BACKGROUND))
    try:
        return _start(card, link, terms)
    except quotas.RateLimited:
        return entry


def _start(card: Card, link: Link, terms: Terms, **fields: Any) -> Entry | None:
    """Only who wins the lease enqueues, and only the winner pays."""
    had_picture = False
    if not (card._state.adding or entries.entry_of(card).can_stand_in(time.time())):
        had_picture = card.picture is not None
        fields |= saving.NOTHING_KNOWN | {"status": Status.PENDING, "fresh_until": None}
    token = new_token()
    try:
        quotas.charge(terms.limits, token)
    except quotas.RateLimited:
        # The charge that filled the limit may be another request's for this very link.
        if (joined := entries.stored(card.key)) and joined.version != card.version:
            return joined
        raise
    if not card.take_lease(token, address=link.address, **fields):
        quotas.refund(terms.limits, token)
        return entries.stored(card.key)
    if had_picture:
        attachment.detach([card.key])
    if refusal := clearance.send(card, card.fetch_request(terms.priority)):
        saving.finish(card, refusal)
    entry = entries.entry_of(card)
    entries.remember(card.key, entry)
    return entry
