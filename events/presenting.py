"""Events as clients get them. Each shows its card or short link as it stands at that moment."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from events.models import Event, FollowedLink
from moderation import change_feed
from previews import aliases, card_cache, cards
from previews.cards import PendingCard
from previews.models import Card

Json = dict[str, Any]
ShortLinkPresenter = Callable[[Collection[int]], dict[int, Json]]

_short_link_presenters: list[ShortLinkPresenter] = []


def register_short_links(presenter: ShortLinkPresenter) -> None:
    """Set the function that maps short links' ids to their JSON, which has a `short_url`."""
    _short_link_presenters[:] = [presenter]


def present(events: Sequence[Event]) -> list[Json]:
    if not events:
        return []
    change_feed.catch_up()  # Or a takedown's event might still show the card.
    links = FollowedLink.objects.in_bulk({event.link_id for event in events if event.link_id})
    stored = stored_cards(links.values())
    ids = {event.short_link_id for event in events if event.short_link_id}
    short_links = _short_link_presenters[0](ids) if ids else {}

    def subject_of(event: Event) -> Json:
        if followed := links.get(event.link_id):
            return {"url": followed.link.url, "card": stored[followed.key].card}
        if short_link := short_links.get(event.short_link_id or 0):
            return {"url": short_link["short_url"], "link": short_link}
        return {}

    return [
        {"id": event.pk, "type": event.type, "at": event.at, "refs": event.refs}
        | {"url": None, "card": None, "link": None}
        | subject_of(event)
        for event in events
    ]


def stored_cards(links: Iterable[FollowedLink]) -> dict[str, PendingCard]:
    """Each link's card, by the link's key. Read from the table, since the cache may be behind."""
    resolved = {each.key: aliases.resolve(each.link) for each in links}
    keys = {alias.target.key for alias in resolved.values() if not alias.is_settled}
    rows = Card.objects.filter(key__in=keys).defer("layers")
    entries = {card.key: card_cache.entry_of(card) for card in rows}
    return {
        key: PendingCard(target, cards.watch(target, entries.get(target.key), None), adjust)
        for key, (target, adjust, _) in resolved.items()
    }
