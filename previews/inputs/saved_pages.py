"""The card of a page that is already on disk. Nothing is fetched or stored."""

from pathlib import Path

from django.conf import settings

from fetcher import extraction, links, sites
from fetcher.extraction.page import Page
from fetcher.failures import Failure
from previews import card_cache
from previews.card_data import CardData, Raw, Status
from previews.render import public_card


def card_of(path: Path, url: str) -> Raw:
    """Extract the card of a saved page, with its raw layers. Raises `OSError` or `InvalidURL`."""
    link = links.parse_link(url)
    with path.open("rb") as file:
        body = file.read(settings.LINKCARD_MAX_PAGE_BYTES)
    parsed = extraction.read_page(
        body, link.address, parser=settings.LINKCARD_PARSER, site=sites.site_at(link.address)
    )
    page, failure = parsed.page, parsed.failure
    if failure:
        page = Page(layers=page.layers, warnings=page.warnings)
    card = card_cache.data_of_page(link.url, page, Status.PLAIN if failure else Status.READY)
    card.final_url, card.reason = link.address, failure.value if failure else None
    best = page.images[0] if page.images else None
    if best:
        card.sources["image"] = best.source
    return public_card.with_raw(card, public_card.raw_of_page(page, [], best.url if best else None))


def unreadable(cause: str) -> Raw:
    """A placeholder card for a bad input line, so that a batch prints one line for each."""
    card = CardData(url="", status=Status.PLAIN.value, reason=Failure.UNREADABLE.value)
    return public_card.with_raw(card, public_card.raw_of_page(Page(warnings=[cause]), [], None))
