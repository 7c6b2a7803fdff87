"""Copies the redirects of their targets' cards to links, so that a visit can be held against them.

A link keeps them whether or not they are blocked. So a later takedown or sync stops it at once,
with no search, and also after the card has been swept.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import Any

from ada_url import URL
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from backends import shares
from backends.batches import batched
from backends.db import bulk_insert
from backends.queues import Priority
from fetcher.failures import Failure
from fetcher.links import Link, link_to
from moderation.targets import Target, matcher, mentioning
from previews import cards
from previews.models import Card
from shortlinks import destinations
from shortlinks.models import LinkTarget, ShortLink
from shortlinks.redirect import cached_link

CHECKS_A_RUN = 200
CHECK_AGAIN = timedelta(minutes=1)  # If the fetch found no room in its queue.

Hops = dict[str, list[str]]  # Match keys of redirects, by the `url_key` of their cards.


def index(kind: str, links: list[ShortLink], **kwargs: Any) -> None:
    """Receives `links.changed`."""
    if kind != "created":
        for batch in batched(links):
            LinkTarget.objects.filter(link__in=batch).delete()
    if kind == "deleted":
        return
    due = timezone.now() if settings.LINKCARD_CHECK_LINK_TARGETS else None
    keys = [(link, {each.url_key for each in web_targets(link).values()}) for link in links]
    bulk_insert.insert(
        [LinkTarget(link=link, url_key=key, check_at=due) for link, own in keys for key in own]
    )

    def copy_known() -> None:  # After the commit, so a card saved meanwhile is seen or sees us.
        hops = _hops_of({key for _, own in keys for key in own})
        affected = (link for link, own in keys if link.redirects or any(map(hops.get, own)))
        _copy(affected, hops)

    transaction.on_commit(copy_known, robust=True)


def note_card(card: Card, **kwargs: Any) -> None:
    """Receives `redirected`."""
    ids = LinkTarget.objects.filter(url_key=card.url_key).values_list("link", flat=True)
    for batch in batched(ids):
        _copy(ShortLink.objects.filter(pk__in=batch), _hops_of([card.url_key]))


def erase(target: Target) -> None:
    """Remove the redirects that the target covers."""
    covered = matcher([target])
    known = ShortLink.objects.filter(mentioning([target], "redirects"), redirects__isnull=False)
    for link in known:
        hops = {}
        for url, each in web_targets(link).items():
            spots = (link.redirects or {}).get(destinations.spot(url), ())
            hops[each.url_key] = [spot for spot in spots if not covered.find([spot])]
        _copy([link], hops)


def check_due() -> None:
    """Ask for the cards of new and edited links' targets. The newest go first, before imports."""
    now = timezone.now()
    due = LinkTarget.objects.filter(check_at__lte=now).select_related("link")
    for row in due.order_by("-check_at")[:CHECKS_A_RUN]:
        owner = shares.owner_of_account(row.link.account_id) if row.link.account_id else ""
        targets = [each for each in web_targets(row.link).values() if each.url_key == row.url_key]
        with shares.on_behalf_of(shares.Claimant(owner)):
            options = cards.RequestOptions(priority=Priority.BACKGROUND)
            is_busy = any(cards.request(t, options).card.reason == Failure.BUSY for t in targets)
        again = now + CHECK_AGAIN if is_busy else None
        LinkTarget.objects.filter(pk=row.pk).update(check_at=again)


def web_targets(link: ShortLink) -> dict[str, Link]:
    """The link's targets that can have a card."""
    return {url: link_to(URL(url).href) for url in link.targets if destinations.is_web(url)}


def _hops_of(url_keys: Collection[str]) -> Hops:
    """The redirects in any language. A link whose cards have no result yet is left out."""
    hops: defaultdict[str, set[str]] = defaultdict(set)
    for keys in batched(url_keys):
        for card in Card.objects.of_urls(keys).only("url_key", "url", "visited"):
            if card.visited:
                hops[card.url_key].update(card.spots[1:])
    return {key: sorted(spots) for key, spots in hops.items()}


def _copy(links: Iterable[ShortLink], hops: Hops) -> None:
    """Give the links these redirects. Targets that `hops` does not name keep theirs."""
    outdated = (link for link in links if _redirects_of(link, hops) != link.redirects)
    for batch in batched(outdated):
        with transaction.atomic():
            same = ShortLink.objects.live().filter(pk__in=[link.pk for link in batch])
            locked = list(same.order_by("pk").select_for_update())
            for link in [*locked, *batch]:
                link.redirects, link.revision = _redirects_of(link, hops), link.revision + 1
            ShortLink.objects.bulk_update(locked, ["redirects", "revision"])
            cached_link.announce(locked)


def _redirects_of(link: ShortLink, hops: Hops) -> dict[str, list[str]] | None:
    redirects = {}
    for url, target in web_targets(link).items():
        spot = destinations.spot(url)
        if found := hops.get(target.url_key, (link.redirects or {}).get(spot)):
            redirects[spot] = found
    return redirects or None
