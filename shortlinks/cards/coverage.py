"""Tells the support desk which short links a takedown covers."""

from collections.abc import Iterator, Sequence
from functools import partial

from ada_url import URL
from django.db.models import Q

from backends.batches import batched
from moderation.blocklist import Block
from moderation.desk.coverage import PARTLY, Item
from moderation.models import Reach
from moderation.targets import Target, matcher, mentioning
from shortlinks import destinations, hosts
from shortlinks.models import ShortLink, search

HOSTS_A_QUERY = 20
HAS_FURTHER_TARGETS = (
    ~Q(rules=[]) | ~Q(split=[]) | Q(fallback_url__gt="") | Q(redirects__isnull=False)
)


def links_within(targets: Sequence[Target]) -> Iterator[Item]:
    covered, seen = matcher(targets), set()
    for link in _candidates(targets):
        if link.pk in seen:
            continue
        seen.add(link.pk)
        if (own := covered.find([hosts.spot_of(link.name)])) and own.reach != Reach.DOMAIN:
            block = partial(_block, link, link.url)
            yield Item("short link", link.short_url, [hosts.spot_of(link.name)], block)
            continue
        for url in link.targets:
            spot = destinations.spot(url)
            if covered.find(spots := [spot, *(link.redirects or {}).get(spot, ())]):
                noun = "short link" if url == link.url else PARTLY
                yield Item(noun, link.short_url, spots, partial(_block, link, url))


def _block(link: ShortLink, url: str) -> Block | None:
    """What keeps visitors from this target: its takedown, or that of the link's own address."""
    return link.block_of(url) or destinations.block_of_short_link(link.name)


def _candidates(targets: Sequence[Target]) -> Iterator[ShortLink]:
    live = ShortLink.objects.live()
    names = (hosts.locate(URL(each.value)) for each in targets if each.reach == Reach.URL)
    yield from live.named(filter(None, names))
    for batch in batched({h for each in targets for h in each.hosts_of_spellings}, HOSTS_A_QUERY):
        yield from live.filter(search.INDEX.containing(*batch)).iterator()
    further = live.filter(HAS_FURTHER_TARGETS)
    if len(targets) <= HOSTS_A_QUERY:
        further = further.filter(mentioning(targets, "rules", "split", "fallback_url", "redirects"))
    yield from further.iterator()
