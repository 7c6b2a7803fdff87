"""50,000 takedowns, 20,000 keys and a million listed entries."""

import statistics
import time
from itertools import cycle, islice

from benchmarks.compare import client, costs, load, seeds, sites, usage, wrk
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.rows import redirects

EMPTY = "empty lists"
ROLES = ("web", "store")  # The processes that hold the lists.
RATE = 200
WINDOW_SECONDS = 2


def large_lists(bench):
    ours = bench.linkcard
    loads = {
        "cached card": (ours.endpoint, bench.cached_cards),
        "redirect": (ours.endpoint._replace(headers=redirects.BROWSER), redirects.visits(bench)),
    }
    [(first,)] = ours.stack.sql("SELECT max(id) + 1 FROM moderation_takedown")
    try:
        of_sync, facts = _sync(bench, bench.size(1_000_000, quick=200_000))
        _call(ours, "seed", bench.size(50_000, quick=10_000), bench.size(20_000, quick=4000))
        found = [*_one_more(bench), *_beside_empty_lists(bench, loads), *of_sync]
    finally:
        _call(ours, "retire", first)
    return Result(found, facts=facts)


def _sync(bench, entries):
    """Beat syncs the list from a file, while cached cards are asked for."""
    ours, questions = bench.linkcard, cycle(bench.cached_cards)
    path = ours.stack.folder / "large.txt"
    seeds.write_block_list(path, entries)

    def p99():
        paced = load.paced(ours.endpoint, questions, rate=RATE, count=RATE * WINDOW_SECONDS)
        return load.together(paced)[0].checked().p99_ms

    def is_synced():
        return ours.stack.sql(
            "SELECT 1 FROM moderation_subscription WHERE name = 'large' AND synced_at IS NOT NULL"
        )

    before = max(p99() for _ in range(3))
    holders = _holders(ours)
    with usage.sampling(lambda: [usage.resident_megabytes(pid) for pid in holders]) as readings:
        ours.stack.run("block_list", "add", "large", path)
        started, during = time.monotonic(), []
        while not is_synced():
            during.append(p99())
            assert time.monotonic() < started + 400, "The list was not synced."
        seconds = time.monotonic() - started
        during.append(p99())  # Now every process loads it.
    growth = max(max(each) - each[0] for each in zip(*readings, strict=True))
    found = [
        Figure(f"{entries:,} entries, in a process", growth, "MB", target=Target(30)),
        Figure("worst p99 during their sync", max(during), "ms", {"before": before}, Target(100)),
    ]
    return found, {"entries": entries, "seconds_until_synced": seconds}


def _one_more(bench):
    """Another process makes each change, so the web process learns of it from the feed."""
    ours, times = bench.linkcard, bench.size(3, quick=1)
    articles = list(islice(sites.new_articles(bench.site, photo_share=0), times))
    fetched = list(zip(articles, bench.fetch(ours, articles), strict=True))

    def take_down():
        article, question = fetched.pop()
        ours.stack.run("takedown", article.url, "--note", "Benchmark")
        return lambda: b'"removed"' in client.get(ours.endpoint, question.target).body

    spare = [ours.stack.create_key("spare") for _ in range(times)]

    def revoke():
        ours.stack.run("revoke_key", key := spare.pop())
        return lambda: ours.stack.preview(seeds.url_of(0), key=key).status_code == 401

    found = []
    for what, change in {"takedown": take_down, "revocation": revoke}.items():
        cpu, delays = zip(*(_cost_of(ours, change) for _ in range(times)), strict=True)
        found += [
            Figure(
                f"one more {what}, CPU", statistics.median(cpu) * 1000, "ms", target=Target(100)
            ),
            Figure("in force after", max(delays), "s", target=Target(2)),
        ]
    return found


def _cost_of(ours, change):
    """The CPU of the process that uses most, idling and our polls included, and the delay."""
    holders = _settled(ours)
    before = list(map(usage.own_seconds, holders))
    is_in_force = change()
    while not is_in_force():
        time.sleep(0.1)
    [(delay,)] = ours.stack.sql(
        "SELECT extract(epoch FROM now() - max(made_at)) FROM moderation_change"
    )
    time.sleep(1)
    spent = (usage.own_seconds(pid) - start for pid, start in zip(holders, before, strict=True))
    return max(spent), float(delay)


def _beside_empty_lists(bench, loads):
    """The web process's CPU for a request, with the lists and without them in turns."""
    ours, spent = bench.linkcard, {(what, side): [] for what in loads for side in (OURS, EMPTY)}

    def measure(side):
        for what, (endpoint, questions) in loads.items():
            wrk.saturate(endpoint, questions, 1)  # Warms up what a change has emptied.
            cost = costs.measure(ours, lambda e=endpoint, q=questions: wrk.saturate(e, q, 2))
            cost.outcome.checked()
            spent[what, side].append(cost.by_role["web"])

    for _ in range(bench.rounds):
        measure(OURS)
        _call(ours, "put_aside")
        try:
            measure(EMPTY)
        finally:
            _call(ours, "bring_back")
    median = {key: statistics.median(rounds) for key, rounds in spent.items()}
    return [
        Figure(what, median[what, OURS], "µs", {EMPTY: median[what, EMPTY]}, Target(1.1, EMPTY))
        for what in loads
    ]


def _call(ours, function, *arguments):
    ours.call(function, *arguments, module="inside_lists")
    _settled(ours)


def _holders(ours):
    pids = ours.pids()
    return [pid for role in ROLES for pid in pids[role]]


def _settled(ours):
    """Wait until the processes have caught up with the feed, and return their ids."""
    holders = _holders(ours)
    for _ in range(100):
        before = sum(map(usage.own_seconds, holders))
        time.sleep(0.7)
        if sum(map(usage.own_seconds, holders)) - before < 0.04:
            break
    return holders
