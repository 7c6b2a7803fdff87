"""The index from addresses to followed links, and the search for those that a decision affects."""

from collections.abc import Iterable, Mapping

from django.db.models import QuerySet
from django.utils import timezone

from backends.batches import batched
from backends.db import bulk_insert
from events.models import FollowedLink, MatchKey, Recheck
from fetcher.links import digest
from fetcher.match_keys import host_in, match_keys_of
from moderation import blocklist
from moderation.models import Reach
from moderation.targets import Target
from previews import overrides
from previews.card_data import Status
from previews.cards import PendingCard

SEARCH_BATCH = 5000


def update(cards: Mapping[FollowedLink, PendingCard]) -> None:
    """Store the match keys of these cards, where they differ from those that are stored."""
    outdated, rows = [], []
    for link, answer in cards.items():
        categories = {value: _category_of(value) for value in _keys_of(link, answer)}
        keys_digest = digest(repr(categories))
        if keys_digest == link.match_keys_digest:
            continue
        if link.match_keys_digest:
            outdated.append(link.key)
        link.match_keys_digest = keys_digest
        for value, category in categories.items():
            host = _reversed(host_in(value))
            rows.append(MatchKey(link=link, reversed_host=host, value=value, category=category))
    if outdated:
        MatchKey.objects.filter(link__in=outdated).delete()
    bulk_insert.insert(rows)


def recheck_of(target: Target) -> Recheck:
    prefix = "" if target.reach == Reach.DOMAIN else target.spot.rstrip("/")
    return Recheck(reversed_host=_reversed(target.host), prefix=prefix)


def candidates(recheck: Recheck) -> QuerySet[MatchKey]:
    """The match keys that the decision covers, and maybe a few more."""
    return MatchKey.objects.filter(
        reversed_host__startswith=recheck.reversed_host, value__startswith=recheck.prefix
    )


def search(recheck: Recheck) -> None:
    """Make one batch of the affected links due. Deletes the recheck after its last batch."""
    unsearched = candidates(recheck).filter(id__gt=recheck.searched_to).order_by("id")
    rows = list(unsearched.values_list("id", "link", "value", "category")[:SEARCH_BATCH])
    _make_due(
        link
        for _, link, value, category in rows
        if recheck.reversed_host or category != _category_of(value)
    )
    if len(rows) == SEARCH_BATCH:
        recheck.searched_to = rows[-1][0]
        recheck.save()
    else:
        recheck.delete()


def make_removed_aliases_due() -> None:
    """A short link to a target that is taken down does not say which, so no match key finds it."""
    removed = FollowedLink.objects.filter(card_key="", status=Status.REMOVED)
    removed.update(due_at=timezone.now())


def _make_due(keys: Iterable[str]) -> None:
    for batch in batched(set(keys)):
        FollowedLink.objects.filter(key__in=batch).update(due_at=timezone.now())


def _keys_of(link: FollowedLink, answer: PendingCard) -> list[str]:
    keys = match_keys_of(link.address, answer.link.address)
    if entry := answer.watch.latest:
        override = overrides.find(entry.spots)
        pictures = filter(None, (entry.picture, override and override.picture))
        keys += [*entry.spots, *entry.icon_spots, *(key for each in pictures for key in each.spots)]
    return keys


def _category_of(match_key: str) -> str:
    block = blocklist.find([match_key])
    return block.category if block else ""


def _reversed(host: str) -> str:
    """The host's labels from right to left, so that a site is a prefix of its subdomains."""
    return "".join(f"{label}." for label in reversed(host.split(".")))
