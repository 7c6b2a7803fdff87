"""Many clients request the same new link at once."""

import random
from itertools import cycle, repeat

from benchmarks.compare import figures, load, sites
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.rows.new_links import SITE_SECONDS

RATE = 100_000 / 60
OTHER_HITS_RATE = 500
PEERS_REQUESTS = 1000  # At the same rate. More would only find the card in their caches.


def stampede(bench):
    ours, count = bench.linkcard, bench.size(100_000, quick=5000)
    others = cycle(random.sample(bench.cached_cards, bench.spread))
    other_count = round(count / RATE * OTHER_HITS_RATE)
    # A minute's p99 could hide a stall while the crowd waits, so the start is also shown alone.
    early_count = OTHER_HITS_RATE * 2
    with sites.SlowSite(SITE_SECONDS) as site:
        with ours.observed():
            crowd, hits, early_hits = load.together(
                _crowd(ours, site, count),
                load.paced(ours.endpoint, others, rate=OTHER_HITS_RATE, count=other_count),
                load.paced(ours.endpoint, others, rate=OTHER_HITS_RATE / 2, count=early_count // 2),
            )
        fetches = {OURS: site.take_counts()["requests"]}
        errors = {OURS: crowd.errors + hits.errors + early_hits.errors}
        for peer in bench.peers:
            errors[peer.name] = load.together(_crowd(peer, site, PEERS_REQUESTS))[0].errors
            fetches[peer.name] = site.take_counts()["requests"]
    found = [
        figures.compared("fetches (peers: of 1,000 requests)", fetches, "", Target(1)),
        figures.compared("errors", errors, "", Target(0)),
        Figure("other hits' p99", hits.p99_ms, "ms", target=Target(100)),
        Figure("the same in the first two seconds", early_hits.p99_ms, "ms"),
    ]
    return Result(found, facts={"requests": crowd.operations, "seconds": crowd.seconds})


def _crowd(service, site, count):
    question = service.question(next(sites.new_articles(site)))
    return load.paced(service.endpoint, repeat(question), rate=RATE, count=count)
