"""The stored cards that a target covers."""

from collections.abc import Iterator
from contextlib import suppress

from django.db.models import QuerySet

from fetcher import links, urls
from fetcher.links import Link
from moderation.targets import Target, matcher, mentioning
from previews.models import Card


def within(target: Target) -> Iterator[Card]:
    """The cards whose URL or redirects the target covers, in all languages. Scans the table.

    Redirects are not indexed.
    """
    covered = matcher([target])
    candidates = Card.objects.filter(mentioning([target], "url", "visited")).defer("layers")
    return (card for card in candidates.iterator() if covered.find(card.spots))


def of_link(link: Link) -> QuerySet[Card]:
    return Card.objects.filter(url_key__in=_url_keys([link])).order_by("language")


def resembling(link: Link) -> QuerySet[Card]:
    """The link's cards under either scheme, and with or without www and a closing slash."""
    return Card.objects.filter(url_key__in=_url_keys([link, *_spellings(link)]))


def best_match(link: Link) -> Card | None:
    order = _url_keys([link, *_spellings(link)])
    found = resembling(link).defer("layers")
    return min(found, key=lambda card: (order.index(card.url_key), card.language), default=None)


def _url_keys(spellings: list[Link]) -> list[str]:
    return [each.url_key for link in spellings for each in (link, link.former) if each]


def _spellings(link: Link) -> Iterator[Link]:
    """The link with its scheme, www and closing slash varied, the likeliest first."""
    url = urls.parse(link.url)
    host = url.host.removeprefix("www.") if url.host.startswith("www.") else f"www.{url.host}"
    path = url.pathname[:-1] if url.pathname.endswith("/") else f"{url.pathname}/"
    scheme = "http:" if url.protocol == "https:" else "https:"
    for each_path in (url.pathname, path):
        for each_host in (url.host, host):
            for each_scheme in (url.protocol, scheme):
                with suppress(urls.InvalidURL):
                    address = f"{each_scheme}//{each_host}{each_path}{url.search}"
                    yield links.link_to(urls.parse(address).href)
