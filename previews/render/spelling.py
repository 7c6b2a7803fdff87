"""Fits a card that all spellings of a page share to the link that was asked for."""

from msgspec.structs import replace

from fetcher import extraction, links, sites
from fetcher.links import Link
from fetcher.sites import start_times
from previews.card_data import CardData


def fit(card: CardData, link: Link) -> None:
    """Give the card the asker's own link, and its player and final URL that link's start time."""
    card.url = link.url
    if card.sources.get("title") == "url" and not card.file:  # Its slug may have words.
        card.title = extraction.title_from_url(link.url)
    site = sites.site_at(link.url)
    if not (seconds := start_times.seconds_of(site, link.url)):
        return
    if card.embed and site.player_start:
        start = site.player_start.replace("{seconds}", str(seconds))
        card.embed = replace(card.embed, url=start_times.with_parameter(card.embed.url, start))
    if card.final_url and links.link_to(card.final_url).card_url == link.card_url:
        card.final_url = start_times.with_start_of(site, link.url, card.final_url)
