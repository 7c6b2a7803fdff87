"""The latency of short links when one of them goes viral, and when the cache hangs."""

import json
import random
import threading
from functools import partial

from benchmarks import steady_load
from benchmarks.compare import costs, load, seeds
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.rows import redirects
from benchmarks.compare.rows.redirects import PEAK_RATE
from tests.support.sites import eventually

VIRAL_RATE = 12_000
VISITS_PER_NEW_LINK = 50
FIRST_VISIT_SHARE = 0.1
VISITS_PER_CARD = 40
NEW_LINK = load.Question(
    "/api/v1/links", lambda seen: seen.status == 201, json.dumps({"url": seeds.url_of(0)})
)


def viral(bench):
    """One link adds to the peak's spread visits and new links, up to 12,000 visits a second."""
    ours, visits, seconds = bench.linkcard, redirects.visits(bench), bench.size(8, quick=3)
    send = _sender(ours)

    def run():
        questions = []
        for number, other in enumerate(random.choices(visits, k=PEAK_RATE * seconds)):
            questions += [other, *[visits[0]] * (VIRAL_RATE // PEAK_RATE - 1)]
            questions += [NEW_LINK] * (number % VISITS_PER_NEW_LINK == 0)
        return send(questions, seconds)[0]

    load.closed(ours.endpoint, [NEW_LINK] * 50, at_once=4).checked()  # Django's threads connect.
    runs = sorted((costs.measure(ours, run) for _ in range(5)), key=lambda run: run.outcome.p99_ms)
    p99, fourth = [run.outcome.p99_ms for run in runs], runs[3]
    fourth.outcome = fourth.outcome._replace(errors=sum(run.outcome.errors for run in runs))
    figures = [
        Figure("p99, in four runs of five", p99[3], "ms", target=Target(100)),
        Figure("in the worst run", p99[4], "ms"),
    ]
    return Result(figures, {OURS: fourth}, {"best_p99_ms": p99[0], "median_p99_ms": p99[2]})


def hanging_cache(bench):
    """Redis is frozen for the middle half of the peak's visits, with some cards asked for too."""
    ours, visits, seconds = bench.linkcard, redirects.visits(bench), bench.size(8, quick=4)
    cache, cards = ours.stack.parts["cache"], bench.cached_cards
    questions = random.sample(visits, PEAK_RATE * seconds)
    with cache.client() as redis:
        first_visits = random.sample(questions, int(len(questions) * FIRST_VISIT_SHARE))
        redis.delete(*(f"link:{visit.target.removeprefix('/s')}" for visit in first_visits))
    for place in range(len(questions), 0, -VISITS_PER_CARD):
        questions.insert(place, random.choice(cards))
    send, latencies = partial(_sender(ours), questions, seconds), []

    def run():
        threading.Timer(seconds / 4, cache.freeze).start()
        threading.Timer(seconds * 3 / 4, cache.thaw).start()
        outcome, latencies[:] = send()
        return outcome

    spent = costs.measure(ours, run)
    assert eventually(lambda: ours.stack.get("/readyz").json()["cache"] == "ok")
    figures = [
        Figure("p99", spent.outcome.p99_ms, "ms", target=Target(100)),
        Figure("slowest request", max(latencies) * 1000, "ms"),
    ]
    return Result(figures, {OURS: spent})


def _sender(service):
    """Sends requests evenly over some seconds, and waits until their clicks are stored."""
    endpoint = service.endpoint._replace(headers=service.endpoint.headers + redirects.BROWSER)
    counted = redirects.counted(service)

    def send(questions, seconds):
        outcome, latencies = steady_load.send(endpoint, questions, len(questions) / seconds)
        clicks = sum(question.target.startswith("/s/") for question in questions)
        return counted(outcome._replace(operations=clicks)), latencies

    return send
