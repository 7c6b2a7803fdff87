"""Requests for cards that are already cached."""

import json
import random
from functools import partial
from itertools import cycle, islice, repeat

from benchmarks.compare import client, costs, figures, load, seeds, sites, wrk
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.services import limit

PEAK_RATE = 2300
ROUND_SECONDS = 2
CACHED_GET = "a cached GET"


def spread(bench):
    """The peers would need most of an hour to fetch as many links, so they get fewer."""
    ours = bench.linkcard
    questions = {ours: bench.cached_cards}
    for peer in bench.peers:
        count = bench.size(peer.cached_links, quick=peer.cached_links // 10)
        questions[peer] = bench.fetch(peer, islice(sites.new_articles(bench.site, 1), count))
    spent, facts = beside_nginx(bench, ours.endpoint, questions)
    facts["cache_bytes_per_card"] = ours.cache_bytes("card:*")
    return Result([figures.cpu(spent, Target(0.2, "Iframely"))], spent, facts)


def hot(bench):
    ours = bench.linkcard
    questions = {ours: bench.fetch(ours, [bench.model])}
    spent, facts = beside_nginx(bench, ours.endpoint, questions)
    return Result([figures.cpu(spent, Target(6, "nginx"))], spent, facts)


def message(bench):
    """A sentence with one link, beside a GET of that link's card."""
    ours, by_get = bench.linkcard, bench.cached_cards

    def by_post(number):
        url = seeds.url_of(number)
        seed = seeds.Seed(url, bench.model.title)
        return load.Question(
            "/api/v1/previews",
            lambda seen: ours.shows(json.loads(seen.body)["results"][0]["card"], seed),
            json.dumps({"text": f"Have you seen {url}? I had no idea that it still turns."}),
        )

    loads = {OURS: [by_post(number) for number in range(bench.spread)], CACHED_GET: by_get}
    runs = {
        name: partial(wrk.saturate, ours.endpoint, questions, ROUND_SECONDS)
        for name, questions in loads.items()
    }
    spent = costs.of_loads(ours, runs, bench.rounds)
    return Result([figures.cpu(spent, Target(3, CACHED_GET))], spent)


def paced(bench):
    return at_rate(bench, bench.linkcard.endpoint, bench.cached_cards, PEAK_RATE)


def at_rate(bench, endpoint, questions, rate, finish=lambda outcome: outcome):
    """An open loop against us, and a shorter one against nginx to show the generator's own lag."""
    seconds = bench.size(12, quick=3)
    questions = cycle(random.sample(questions, len(questions)))
    first = next(questions)
    answer = client.get(endpoint, first.target)

    def run(endpoint, questions, count):
        return load.together(load.paced(endpoint, questions, rate=rate, count=count))[0]

    ours = costs.measure(bench.linkcard, lambda: finish(run(endpoint, questions, rate * seconds)))
    with limit.repeating(answer, endpoint) as nginx:
        theirs = costs.measure(
            nginx, lambda: run(nginx.endpoint, repeat(first), rate * seconds // 3)
        )
    spent = {OURS: ours, nginx.name: theirs}
    p99 = {name: cost.outcome.p99_ms for name, cost in spent.items()}
    served = Figure("answered", ours.outcome.rate, "/s")
    return Result([figures.compared("p99", p99, "ms", Target(100)), served], spent)


def beside_nginx(bench, endpoint, questions, finish=lambda outcome: outcome):
    """Saturate each service with its requests, and nginx with Linkcard's first one.

    Linkcard's go to `endpoint`, and work that `finish` waits for counts towards its CPU.
    """
    ours = bench.linkcard
    first = questions[ours][0]
    answer = client.get(endpoint, first.target)
    facts = {"answer_bytes": len(answer.head) + len(answer.body)}

    def saturate_ours():
        hits = ours.cache_hits()
        outcome = wrk.saturate(endpoint, questions[ours], ROUND_SECONDS)
        facts["redis_hits_per_request"] = (ours.cache_hits() - hits) / outcome.operations
        return finish(outcome)

    with limit.repeating(answer, endpoint) as nginx:
        runs = {
            service: partial(wrk.saturate, service.endpoint, asked, ROUND_SECONDS)
            for service, asked in (questions | {nginx: [first]}).items()
        }
        return costs.in_turns(runs | {ours: saturate_ours}, bench.rounds), facts
