"""An account's cards while three others flood the service, and what sharing costs a lone one."""

import io
import json
import statistics
from itertools import cycle, islice

from PIL import Image

from backends.batches import batched
from backends.queues import DEFAULT_THREADS
from benchmarks.compare import load, sites
from benchmarks.compare.client import Endpoint
from benchmarks.compare.figures import Figure, Result, Target
from benchmarks.compare.rows.new_links import PHOTO_SHARE, SITE_SECONDS, saturate
from benchmarks.compare.services import linkcard
from benchmarks.compare.services.nginx import Nginx

FLOOD_LINKS = 600  # What an account may ask for in a minute, by default.
BATCH, BATCHES_PER_SECOND = 20, 5
SILENT_SITES, PICTURE_SITES = 300, 12
PICTURE_SIDE = 6000
NEW_RATE, CACHED_RATE = 5, 200
UNSHARED = "no shares"
UNBOUNDED_WORKER = "1000000 baseline"  # With so many threads, no fetch is held back for one.


def floods(bench):
    seconds = bench.size(15, quick=8)
    # A service of its own, because the floods leave minutes of work behind.
    with (
        linkcard.running(bench.profiler) as ours,
        sites.SlowSite(60) as silent,
        sites.SlowSite(SITE_SECONDS) as popular,
        Nginx("location / { try_files /large.png =404; }", {"large.png": _picture()}) as pictures,
    ):
        lone = _lone_rate(bench, ours)
        articles = sites.new_articles(bench.site, PHOTO_SHARE)
        known = bench.fetch(ours, islice(articles, 50))
        *flooders, new, cached = load.together(
            _flood(ours, "silent", _links(silent, 100, SILENT_SITES, "plain/{}")),
            _flood(ours, "pictures", _links(pictures, 110, PICTURE_SITES, "{}.png")),
            _flood(ours, "burst", _links(popular, 120, 1, "plain/{}")),
            _paced(ours, map(ours.question, articles), NEW_RATE, seconds),
            _paced(ours, cycle(known), CACHED_RATE, seconds),
        )
    errors = sum(outcome.errors for outcome in (*flooders, new, cached))
    return Result(
        [
            Figure("a fourth account's new cards, p95", new.p95_ms, "ms", target=Target(3000)),
            Figure("its cached cards, p99", cached.p99_ms, "ms", target=Target(100)),
            Figure("errors", errors, "", target=Target(0)),
            lone,
        ]
    )


def _lone_rate(bench, ours):
    """More new pages at once than there are threads, in turns with and without the shares."""

    def rate(seconds):
        return saturate(ours, bench.site, 0, seconds, at_once=DEFAULT_THREADS + 50).checked().rate

    shared, unshared = [], []
    rate(1)
    with ours.stack.parts["broker"].client() as broker:
        for _ in range(bench.rounds):
            shared.append(rate(2))
            broker.zadd("queues:workers:fetch", {UNBOUNDED_WORKER: "+inf"})
            unshared.append(rate(2))
            broker.zrem("queues:workers:fetch", UNBOUNDED_WORKER)
    baseline, target = {UNSHARED: statistics.mean(unshared)}, Target(0.95, UNSHARED, is_floor=True)
    return Figure("a lone account's new pages", statistics.mean(shared), "/s", baseline, target)


def _links(site, subnet, hosts, path):
    for number in range(FLOOD_LINKS):
        high, low = divmod(number % hosts, 250)
        yield f"http://127.8.{subnet + high}.{low + 1}:{site.port}/{path.format(number)}"


def _flood(ours, account, links):
    endpoint = Endpoint(ours.endpoint.port, (f"X-API-Key: {ours.stack.create_key(account)}",))
    bodies = [json.dumps({"urls": urls, "wait": 0}) for urls in batched(list(links), BATCH)]
    batches = [load.Question("/api/v1/previews", _is_accepted, body) for body in bodies]
    return load.paced(endpoint, batches, rate=BATCHES_PER_SECOND, count=len(batches))


def _is_accepted(response):
    return response.status == 200


def _paced(ours, questions, rate, seconds):
    return load.paced(ours.endpoint, questions, rate=rate, count=rate * seconds)


def _picture():
    """A small file with nearly as many pixels as are allowed."""
    output = io.BytesIO()
    Image.linear_gradient("L").resize((PICTURE_SIDE,) * 2).convert("RGB").save(output, "PNG")
    return output.getvalue()
