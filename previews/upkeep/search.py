"""The stored cards that a target covers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.db.models import QuerySet

from backends.batches import batched
from fetcher import links, urls
from fetcher.links import Link
from fetcher.match_keys import with_equivalents
from moderation.models import Reach
from moderation.targets import Target, is_indexed, matcher, mentioning
from moderation.targets import of_link as link_target
from previews.models import CARD_INDEX, Card

MAX_OWN_CARDS = 50  # A link's cards in its languages, which its terms may find as well.


def within(target: Target, *others: Target, thorough: bool = False) -> Iterator[Card]:
    """The cards whose URL or redirects any of the targets covers, in all languages, each once."""
    targets = [target, *others]
    covered, seen = matcher(targets), set()
    for card in _candidates(targets, thorough):
        if card.key not in seen and covered.find(card.spots):
            seen.add(card.key)
            yield card


def redirecting_to(link: Link, most: int) -> list[Card]:
    """Up to `most` cards of other links whose redirects pass through this one or end there."""
    target = link_target(link.url)
    keys = CARD_INDEX.keys(target.terms, most + MAX_OWN_CARDS)
    own = Card.objects.of_urls([link.url_key])
    found = Card.objects.filter(key__in=keys).exclude(key__in=own).defer("layers")
    covered = matcher([target])
    return [card for card in found.order_by("url", "language") if covered.find(card.spots)][:most]


def of_link(link: Link) -> QuerySet[Card]:
    return Card.objects.of_urls(_url_keys([link])).order_by("language")


def resembling(link: Link) -> QuerySet[Card]:
    """The link's cards under either scheme, and with or without www and a closing slash."""
    return Card.objects.of_urls(_url_keys([link, *_spellings(link)]))


def best_match(link: Link) -> Card | None:
    order = _url_keys([link, *_spellings(link)])
    found = resembling(link).defer("layers")
    return min(found, key=lambda card: (order.index(card.url_key), card.language), default=None)


def _candidates(targets: Sequence[Target], thorough: bool) -> Iterator[Card]:
    rows = Card.objects.defer("layers")
    if scanned := [each for each in targets if not is_indexed(each, thorough=thorough)]:
        yield from rows.filter(mentioning(scanned, "url", "visited")).iterator()
    spots = with_equivalents(each.spot for each in targets if each.reach == Reach.URL)
    for keys in batched(links.digest(f"{s}://{spot}") for spot in spots for s in ("http", "https")):
        yield from rows.of_urls(keys)
    for domains in batched({d for t in targets if t.reach != Reach.URL for d in t.domains}):
        yield from rows.filter(domain__in=domains).iterator()
    yield from CARD_INDEX.candidates(rows, {term for each in targets for term in each.terms})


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
