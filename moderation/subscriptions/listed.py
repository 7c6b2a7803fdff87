"""The subscribed lists, as each process holds them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from fetcher import urls
from moderation.models import Reach, Shard, Subscription
from moderation.subscriptions import hashes
from moderation.subscriptions.hashes import Hashes


class HeldList(NamedTuple):
    subscription: Subscription
    hashes: Hashes


class Lists:
    def __init__(self) -> None:
        self._held: dict[int, HeldList] = {}  # Replaced, never changed: other threads iterate it.

    def __len__(self) -> int:
        return len(self._held)

    def __iter__(self) -> Iterator[Subscription]:
        return (each.subscription for each in self._held.values())

    def load(self, ids: Collection[int] | None = None) -> None:
        """Read these lists again, or all of them. Entries are read only if they have changed."""
        rows = (
            Subscription.objects.all() if ids is None else Subscription.objects.filter(id__in=ids)
        )
        held = {pk: each for pk, each in self._held.items() if ids is not None and pk not in ids}
        for row in rows:
            before = self._held.get(row.pk)
            entries = before.hashes if before and row.changed_at else Hashes()
            if row.changed_at != (before and before.subscription.changed_at):
                load_shards(row, entries)
            held[row.pk] = HeldList(row, entries)
        self._held = dict(sorted(held.items()))

    def within(self, names: list[str]) -> list[Hashes]:
        """The lists that name anything within a registrable domain among a host and its parents."""
        if not self._held:
            return []
        markers = [hashes.of_marker(name) for name in names[:-1] or names]  # No top-level domain.
        lists = (each.hashes for each in self._held.values())
        return [entries for entries in lists if any(map(entries.__contains__, markers))]

    def matches(self, spot: str, host: str) -> Iterator[tuple[Subscription, str, str]]:
        """Each list that covers the match key, with the reach and the text of its entry."""
        for entry in (spot, *urls.host_and_parents(host)):
            value, reach = hashes.of_entry(entry), Reach.URL if entry is spot else Reach.DOMAIN
            for each in self._held.values():
                if value in each.hashes:
                    yield each.subscription, reach.value, entry


def load_shards(subscription: Subscription, into: Hashes) -> None:
    """Read a list's entries, one shard a query, so that little memory is needed beyond them."""
    shards = Shard.objects.filter(subscription=subscription)
    for number in range(hashes.SHARDS):
        for stored in shards.filter(number=number).values_list("hashes", flat=True):
            into.load_shard(number, bytes(stored))
