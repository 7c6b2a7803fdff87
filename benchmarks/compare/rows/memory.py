"""Memory under many fetches at once, and over many in a row."""

import statistics
from contextlib import contextmanager
from itertools import islice

from benchmarks.compare import costs, figures, load, sites, usage
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.rows.new_links import PHOTO_SHARE
from benchmarks.compare.services import iframely

IN_FLIGHT = 370
SITE_SECONDS = 3.5  # Long enough for all to be under way, and within a fetch's five seconds.
GROWTH_PHOTO_SHARE = 0.02
NOISE = 1.05


def in_flight(bench):
    ours, count = bench.linkcard, IN_FLIGHT * bench.size(2, quick=1)
    with sites.SlowSite(SITE_SECONDS) as site:
        with _second_fetch_worker(ours.stack):
            cost, readings = _watched(ours, site, PHOTO_SHARE, count, IN_FLIGHT)
        spent, peaks = {OURS: cost}, {OURS: max(map(_of_fetch_workers, readings))}
        at_once = {OURS: site.take_counts()["most_at_once"]}
        if bench.has_peers:
            with iframely.running() as peer:  # A new one, whose cache holds nothing.
                spent[peer.name], seen = _watched(peer, site, PHOTO_SHARE, count, IN_FLIGHT)
            peaks[peer.name] = max(reading["server"] for reading in seen)
            at_once[peer.name] = site.take_counts()["most_at_once"]
    found = [
        figures.compared("fetch workers' peak memory", peaks, "MB", Target(500)),
        figures.compared("fetches at once", at_once, "", Target(IN_FLIGHT, is_floor=True)),
    ]
    by_role = {role: max(reading[role] for reading in readings) for role in readings[0]}
    return Result(found, spent, {"megabytes": by_role})


def growth(bench):
    ours, count = bench.linkcard, bench.size(20_000, quick=500)
    cost, readings = _watched(ours, bench.site, GROWTH_PHOTO_SHARE, count, at_once=32)
    fifth = max(len(readings) // 5, 1)
    early, late = readings[fifth : 2 * fifth], readings[-fifth:]

    def figure(what, read):
        before, after = (statistics.median(map(read, part)) for part in (early, late))
        baseline = "second fifth"
        return Figure(
            f"{what}, last fifth", after, "MB", {baseline: before}, Target(NOISE, baseline)
        )

    found = [
        figure("fetch worker", _of_fetch_workers),
        figure("web and store", lambda reading: reading["web"] + reading["store"]),
    ]
    return Result(found, {OURS: cost})


def _watched(service, site, photo_share, count, at_once):
    questions = map(service.question, islice(sites.new_articles(site, photo_share), count))
    with usage.sampling(service.megabytes) as readings:
        cost = costs.measure(
            service, lambda: load.closed(service.endpoint, questions, at_once=at_once)
        )
    return cost, readings


def _of_fetch_workers(reading):
    return reading["fetch"] + reading["decoders"]


@contextmanager
def _second_fetch_worker(stack):
    """Start another fetch worker, because each gives an account only 200 threads."""
    worker = stack.add_worker("fetch1", "fetch")
    try:
        yield worker.wait_until_ready()
        worker.stop()
    finally:
        stack.parts.pop("fetch1").close()
