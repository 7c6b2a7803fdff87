"""Prometheus metrics, on a port of their own so that they are never public by accident."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.management import CommandError
from prometheus_client import REGISTRY, CollectorRegistry, Counter
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.exposition import make_wsgi_app, start_http_server
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from backends import current, disks, shares
from backends.db import silence
from backends.outages import Unavailable
from backends.process import background
from backends.queues import Usage
from backends.web.fast_path import Reply
from linkcard import heartbeat
from settings import environment as env

BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 3, 10, float("inf"))
REQUESTS = Counter("linkcard_requests", "Answered requests", ["route", "status", "outcome"])

# The library's Histogram takes one observation a call, but a Counter takes a whole batch. So
# latency is kept in two counters, which `_WithLatency` exposes as one histogram.
_COUNTS, _SUM = "linkcard_latency_counts", "linkcard_latency_sum"
_BOUNDS = [*(str(float(bound)) for bound in BUCKETS[:-1]), "+Inf"]
_latency_counts = Counter(_COUNTS, "Requests in each bucket", ["route", "outcome", "bound"])
_latency_sum = Counter(_SUM, "Seconds spent answering", ["route", "outcome"])

# The library's locks and label look-ups would be a tenth of a cached answer's cost, so the event
# loop only adds to plain lists: a count for each bucket, then the sum of the seconds.
_tallies: defaultdict[tuple[str, int, str], list[float]] = defaultdict(
    lambda: [0] * (len(BUCKETS) + 1)
)
_reported: dict[tuple[str, int, str], list[float]] = {}


def count_request(reply: Reply, seconds: float) -> None:
    tally = _tallies[reply.route, reply.status, reply.outcome]
    tally[bisect_left(BUCKETS, seconds)] += 1
    tally[-1] += seconds


@contextmanager
def reporting() -> Iterator[None]:
    """Report a web worker's requests each second, and serve the metrics if the port is free.

    One worker serves the metrics of all. If it dies, another takes the port over.
    """
    is_serving = False

    def report() -> None:
        nonlocal is_serving
        report_requests()
        shares.report()
        with suppress(CommandError):
            is_serving = is_serving or serve(with_shared_state=True)

    report()
    with background.repeating(report, seconds=1):
        yield


def report_requests() -> None:
    """Add the requests counted since the last call to the library's counters."""
    for labels, tally in list(_tallies.items()):
        route, status, outcome = labels
        before, _reported[labels] = _reported.get(labels, [0] * len(tally)), tally.copy()
        *counts, seconds = (new - old for new, old in zip(_reported[labels], before, strict=True))
        REQUESTS.labels(route, status, outcome).inc(sum(counts))
        _latency_sum.labels(route, outcome).inc(seconds)
        for bound, count in zip(_BOUNDS, counts, strict=True):
            if count:
                _latency_counts.labels(route, outcome, bound).inc(count)


class _WithLatency(Collector):
    """Another collector's metrics, with the two latency counters replaced by a histogram."""

    def __init__(self, source: Collector) -> None:
        self._source = source

    def collect(self) -> Iterator[Metric]:
        families = {family.name: family for family in self._source.collect()}
        counts, sums = _totals(families.pop(_COUNTS, None)), _totals(families.pop(_SUM, None))
        yield from families.values()
        latency = HistogramMetricFamily(
            "linkcard_request_seconds", "Time to answer", labels=["route", "outcome"]
        )
        for (route, outcome, _), seconds in sums.items():
            cumulative = accumulate(counts.get((route, outcome, bound), 0) for bound in _BOUNDS)
            buckets = list(zip(_BOUNDS, cumulative, strict=True))
            latency.add_metric([route, outcome], buckets, seconds)
        yield latency


def _totals(counter: Metric | None) -> dict[tuple[str, str, str], float]:
    """A latency counter's values, by route, outcome and bucket bound (empty for the sum)."""
    return {
        (labels["route"], labels["outcome"], labels.get("bound", "")): value
        for name, labels, value, *_ in (counter.samples if counter else ())
        if name.endswith("_total")
    }


class SharedState(Collector):
    """The queues' depth and which parts are up. Read at each scrape, and alike in all processes."""

    def describe(self) -> list[Metric]:
        return []  # Without this, registering would call `collect`, and so the broker.

    def collect(self) -> Iterator[Metric]:
        # Imported late: isolated processes, which have no models, load this module too.
        from moderation.subscriptions import metrics as block_lists

        parts = {"database": not silence.is_silent(), "cache": current.cache().is_up()}
        try:
            waiting, running, oldest = current.queues().backlog()
            usage = current.queues().usage()
            parts |= {"broker": True} | (
                {} if settings.LINKCARD_EMBEDDED else heartbeat.of_others()
            )
        except Unavailable:
            parts["broker"] = False
        else:
            yield GaugeMetricFamily("linkcard_queue_waiting", "Fetches yet to start", waiting)
            yield GaugeMetricFamily("linkcard_queue_running", "Fetches with a slot", running)
            yield GaugeMetricFamily("linkcard_queue_oldest_seconds", "Longest wait so far", oldest)
            yield from _bounds(usage)
        up = GaugeMetricFamily("linkcard_part_up", "Whether a part is running", labels=["part"])
        for part, is_up in parts.items():
            up.add_metric([part], is_up)
        yield up
        full = GaugeMetricFamily("linkcard_disk_full", "Whether it has no room", labels=["part"])
        for disk in disks.known:
            full.add_metric([disk.part], disk.is_full())
        yield full
        yield from block_lists.collect()


def _bounds(usage: Usage) -> Iterator[Metric]:
    yield GaugeMetricFamily("linkcard_queue_bytes", "Size of waiting fetches", usage.waiting_bytes)
    yield GaugeMetricFamily("linkcard_queue_max_bytes", "Room for waiting fetches", usage.max_bytes)
    threads = GaugeMetricFamily("linkcard_fetch_threads", "Fetch threads", labels=["pool", "state"])
    for pool, (total, busy, slow) in usage.pools.items():
        threads.add_metric([pool, "idle"], max(0, total - busy))
        threads.add_metric([pool, "busy"], busy - slow)
        threads.add_metric([pool, "slow_site"], slow)
    yield threads


def serve(*, with_shared_state: bool = False) -> bool:
    """Start serving the metrics and /healthz. Returns False if no port is set."""
    host, port = settings.LINKCARD_METRICS_HOST, settings.LINKCARD_METRICS_PORT
    if not port:
        return False
    registry = CollectorRegistry()
    if env.text("PROMETHEUS_MULTIPROC_DIR"):
        registry.register(_WithLatency(MultiProcessCollector(None)))  # type: ignore[no-untyped-call]
    else:
        registry.register(_WithLatency(REGISTRY))
    if with_shared_state:
        registry.register(SharedState())
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise CommandError(f"LINKCARD_METRICS_PORT cannot be used: {error.strerror}.") from None
    server.set_app(_with_health(make_wsgi_app(registry)))
    return True


def _with_health(metrics: WSGIApplication) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != "/healthz":
            return metrics(environ, start_response)
        start_response("200 OK" if heartbeat.is_steady() else "503 Service Unavailable", [])
        return []

    return application
