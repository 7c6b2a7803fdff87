"""Prometheus metrics, on a port of their own so that they are never public by accident."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.management import CommandError
from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import make_wsgi_app, start_http_server
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from backends import background, current, database
from backends.asgi import Reply
from backends.outages import Unavailable
from settings import environment as env
from settings import pulse

BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 3, 10, float("inf"))
REQUESTS = Counter("linkcard_requests", "Answered requests", ["route", "status", "outcome"])
LATENCY = Histogram(
    "linkcard_request_seconds", "Time to answer", ["route", "outcome"], buckets=BUCKETS
)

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
    """For web workers. One gets the port and speaks for all; if it dies, another takes over."""
    is_serving = False

    def report() -> None:
        nonlocal is_serving
        report_requests()
        with suppress(CommandError):
            is_serving = is_serving or serve(with_shared_state=True)

    report()
    with background.repeating(report, seconds=1):
        yield


def report_requests() -> None:
    for labels, tally in list(_tallies.items()):
        route, status, outcome = labels
        before, _reported[labels] = _reported.get(labels, [0] * len(tally)), tally.copy()
        *counts, seconds = (new - old for new, old in zip(_reported[labels], before, strict=True))
        REQUESTS.labels(route, status, outcome).inc(sum(counts))
        latency = LATENCY.labels(route, outcome)
        latency._sum.inc(seconds)  # A histogram has no public way to take many values at once.
        for bucket, count in zip(latency._buckets, counts, strict=True):
            bucket.inc(count)


class SharedState(Collector):
    """What is the same from every process that can see it. Read at each scrape."""

    def describe(self) -> list[Metric]:
        return []  # Or registering would call the broker.

    def collect(self) -> Iterator[Metric]:
        parts = {"database": not database.is_silent(), "cache": current.cache().is_up()}
        try:
            waiting, running, oldest = current.queues().backlog()
            parts |= {"broker": True} | ({} if settings.LINKCARD_EMBEDDED else pulse.of_others())
        except Unavailable:
            parts["broker"] = False
        else:
            yield GaugeMetricFamily("linkcard_queue_waiting", "Fetches without a slot", waiting)
            yield GaugeMetricFamily("linkcard_queue_running", "Fetches with a slot", running)
            yield GaugeMetricFamily("linkcard_queue_oldest_seconds", "The oldest's age", oldest)
        up = GaugeMetricFamily("linkcard_part_up", "Whether a part is at work", labels=["part"])
        for part, is_up in parts.items():
            up.add_metric([part], is_up)
        yield up


def serve(*, with_shared_state: bool = False) -> bool:
    """Start to serve the metrics and /healthz if a port is set, and say whether one is."""
    host, port = settings.LINKCARD_METRICS_HOST, settings.LINKCARD_METRICS_PORT
    if not port:
        return False
    registry = CollectorRegistry()
    if env.text("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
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
        start_response("200 OK" if pulse.is_steady() else "503 Service Unavailable", [])
        return []

    return application
