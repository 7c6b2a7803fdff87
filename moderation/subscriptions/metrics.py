"""The block lists' metrics. They are read from this process's mirror, and alike in all."""

import time
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from moderation import blocklist, change_feed


def collect() -> Iterator[Metric]:
    if not change_feed.follower.has_started:
        return
    entries, failing, overdue = (
        GaugeMetricFamily(f"linkcard_block_list_{name}", meaning, labels=["list"])
        for name, meaning in (
            ("entries", "Hosts and URLs in force"),
            ("failing", "Whether the last sync failed"),
            ("overdue_seconds", "How late the next good sync is"),
        )
    )
    for each in blocklist.current().lists:
        expected = each.synced_at + each.interval if each.synced_at else each.created_at
        entries.add_metric([each.name], each.entries)
        failing.add_metric([each.name], bool(each.failure))
        overdue.add_metric([each.name], max(0, time.time() - expected.timestamp()))
    yield from (entries, failing, overdue)
