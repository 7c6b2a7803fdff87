"""Fills in the index terms of the cards, images and references that were stored without them."""

from fetcher.match_keys import terms_of
from imaging.models import IMAGE_INDEX, NAMING_INDEX, Image, Naming
from previews.models import CARD_INDEX, Card


def fill() -> int:
    """Fill in one batch of each table. Returns how many rows that was."""
    return (
        CARD_INDEX.fill(Card.objects.all(), lambda card: card.terms_with(card.visited))
        + IMAGE_INDEX.fill(Image.objects.all(), lambda image: terms_of(image.spots))
        + NAMING_INDEX.fill(Naming.objects.all(), lambda reference: terms_of(reference.spots))
    )
