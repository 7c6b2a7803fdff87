"""Cards that have been made before."""

import random
from functools import partial
from itertools import cycle, islice

from benchmarks.compare import client, costs, figures, load, sites, wrk
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.services import limit

PEAK_RATE = 2300


def spread(bench):
    """The peers would need most of an hour to fetch as many links, so they get fewer."""
    ours = bench.linkcard
    questions = {ours: bench.cached_cards}
    for peer in bench.peers:
        count = bench.size(peer.cached_links, quick=peer.cached_links // 10)
        questions[peer] = bench.fetch(peer, islice(sites.new_articles(bench.site, 1), count))
    spent, facts = beside_nginx(bench, ours.endpoint, questions)
    facts["cache_bytes_per_card"] = _bytes_in_cache(ours, bench.spread)
    return Result([figures.cpu(spent, Target(1 / 3, "Iframely"))], spent, facts)


def hot(bench):
    ours = bench.linkcard
    questions = {service: bench.fetch(service, [bench.model]) for service in bench.previewers}
    spent, facts = beside_nginx(bench, ours.endpoint, questions)
    return Result([figures.cpu(spent, Target(6, "nginx"))], spent, facts)


def paced(bench):
    ours, count = bench.linkcard, PEAK_RATE * bench.size(15, quick=3)
    questions = cycle(random.sample(bench.cached_cards, bench.spread))

    def run(endpoint):
        return load.together(load.paced(endpoint, questions, rate=PEAK_RATE, count=count))[0]

    spent = {OURS: costs.measure(ours, partial(run, ours.endpoint))}
    with limit.repeating(client.get(ours.endpoint, next(questions).target), ours.endpoint) as nginx:
        count //= 3
        spent[nginx.name] = costs.measure(nginx, partial(run, nginx.endpoint))
    p99 = {name: cost.outcome.p99_ms for name, cost in spent.items()}
    served = Figure("answered", spent[OURS].outcome.rate, "/s")
    return Result([figures.compared("p99", p99, "ms", Target(100)), served], spent)


def beside_nginx(bench, endpoint, questions):
    """Saturates each service with its questions, and nginx with ours, which go to `endpoint`."""
    ours, seconds = bench.linkcard, bench.size(2, quick=2)
    answer = client.get(endpoint, questions[ours][0].target)
    facts = {"answer_bytes": len(answer.head) + len(answer.body)}

    def saturate_ours():
        hits = ours.cache_hits()
        outcome = wrk.saturate(endpoint, questions[ours], seconds)
        facts["redis_hits_per_request"] = (ours.cache_hits() - hits) / outcome.operations
        return outcome

    with limit.repeating(answer, endpoint) as nginx:
        runs = {
            service: partial(wrk.saturate, service.endpoint, asked, seconds)
            for service, asked in (questions | {nginx: questions[ours]}).items()
        }
        return costs.in_turns(runs | {ours: saturate_ours}, bench.rounds), facts


def _bytes_in_cache(service, cards):
    with service.stack.parts["cache"].client() as cache:
        memory = cache.info("memory")
    return (memory["used_memory"] - memory["used_memory_startup"]) / cards
