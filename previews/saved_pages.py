"""The card of a page that is already on disk. Nothing is fetched or stored."""

from pathlib import Path

from django.conf import settings

from fetcher import extraction, links
from fetcher.extraction.page import Page
from fetcher.failures import Failure
from fetcher.worker.pages import MAX_PAGE_BYTES
from previews import entries, presenting
from previews.shapes import CardData, Raw, Status


def card_of(path: Path, url: str) -> Raw:
    """Extract the card of a saved page, with its raw layers. Raises `OSError` or `InvalidURL`."""
    link = links.parse_link(url)
    with path.open("rb") as file:
        body = file.read(MAX_PAGE_BYTES)
    parsed = extraction.read_page(body, link.address, parser=settings.LINKCARD_PARSER)
    page, failure = parsed.page, parsed.failure
    if failure:
        page = Page(layers=page.layers, warnings=page.warnings)
    card = entries.data_of_page(link.url, page, Status.PLAIN if failure else Status.READY)
    card.final_url, card.reason = link.address, failure.value if failure else None
    best = page.images[0] if page.images else None
    if best:
        card.sources["image"] = best.source
    return presenting.with_raw(card, presenting.raw_of_page(page, [], best.url if best else None))


def unreadable(cause: str) -> Raw:
    """A placeholder card for a bad input line, so that a batch prints one line for each."""
    card = CardData(url="", status=Status.PLAIN.value, reason=Failure.UNREADABLE.value)
    return presenting.with_raw(card, presenting.raw_of_page(Page(warnings=[cause]), [], None))
