"""Moves a card that was stored before its site's spellings were merged to their shared key."""

from contextlib import suppress

from django.db import IntegrityError, transaction

from backends.db.leases import NO_LEASE
from backends.db.term_index import unfilled
from fetcher import urls
from fetcher.links import Link
from imaging.models import Naming
from previews.card_data import Status
from previews.models import Card


def find_card(link: Link) -> Card | None:
    """The link's card, which is moved first if it is still under the link's former key."""
    card = Card.find(link.key)
    if card is None and link.former and (old := Card.find(link.former.key)):
        _move(old, link)
        card = Card.find(link.key)
    return card


def _move(card: Card, link: Link) -> None:
    """A fetch under the former key finds no row when it ends, so its lease is dropped."""
    if card.status == Status.PENDING:
        return
    fields = NO_LEASE | {"awaited_image": "", "forced_at": None, "terms": unfilled()}
    with suppress(IntegrityError), transaction.atomic():  # Another spelling may get there first.
        if Card.objects.filter(key=card.key, version=card.version).update(
            key=link.key,
            url=link.card_url,
            url_key=link.url_key,
            address=link.address,
            visited=card.visited,  # Stored, it may refer to the former URL.
            domain=urls.domain_at(link.card_url),
            **fields,
        ):
            Naming.objects.filter(namer=link.key).delete()  # Left by a card that was swept.
            Naming.objects.filter(namer=card.key).update(namer=link.key)
