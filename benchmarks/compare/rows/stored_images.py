"""Requests for images that are already stored, beside nginx sending the same files."""

import copy
import functools
import json
import random
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from urllib.parse import urlsplit

from benchmarks.compare import client, costs, figures, load, seeds, wrk
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.rows.cached import PEAK_RATE, ROUND_SECONDS
from benchmarks.compare.rows.new_links import PHOTO_SHARE
from benchmarks.compare.services.limit import Limit
from benchmarks.compare.services.nginx import Nginx
from fetcher.links import digest

CARD = "cached card"


def spread(bench):
    """The files are nine times what a web process keeps in memory, so most requests read one."""
    questions, first_cost = _stored(bench)
    spent = _in_turns(bench, questions, bench.cached_cards)
    first = Figure("an image that Redis lacks", first_cost.microseconds, "µs")
    facts = {"cache_bytes_per_image": bench.linkcard.cache_bytes("image:*")}
    return Result([*_figures(spent), first], spent, facts)


def hot(bench):
    spent = _in_turns(bench, _stored(bench)[0][:1], bench.cached_cards[:1])
    return Result(_figures(spent), spent)


def paced(bench):
    """The design's peak: one image for each card that has one."""
    ours, (questions, _) = bench.linkcard, _stored(bench)
    rate = round(PEAK_RATE * PHOTO_SHARE)
    shuffled = cycle(random.sample(questions, len(questions)))

    def run(service, count):
        return load.together(load.paced(service.endpoint, shuffled, rate=rate, count=count))[0]

    with _nginx(ours) as nginx:
        count = rate * bench.size(8, quick=3)
        spent = {
            each.name: costs.measure(each, partial(run, each, count)) for each in (ours, nginx)
        }
    p99 = {name: cost.outcome.p99_ms for name, cost in spent.items()}
    return Result([figures.cpu(spent), figures.compared("p99", p99, "ms", Target(100))], spent)


def _in_turns(bench, images, cards):
    ours, for_cards = bench.linkcard, copy.copy(bench.linkcard)
    for_cards.name = CARD
    with _nginx(ours) as nginx:
        runs = {
            service: partial(wrk.saturate, service.endpoint, questions, ROUND_SECONDS)
            for service, questions in {ours: images, nginx: images, for_cards: cards}.items()
        }
        return costs.in_turns(runs, bench.rounds)


def _figures(spent):
    return [
        figures.cpu({name: spent[name] for name in (OURS, baseline)}, Target(5, baseline))
        for baseline in (Limit.name, CARD)
    ]


@functools.cache
def _stored(bench):
    """Give seeded cards a file each. Returns the requests, and the cost of making each once."""
    ours, count = bench.linkcard, min(bench.size(5000, quick=2500), len(bench.cached_cards))
    card = json.loads(client.get(ours.endpoint, ours.question(bench.model).target).body)
    path = urlsplit(card["image"]["url"]).path
    data, questions = client.get(ours.endpoint, path).body, []
    for key in map(digest, map(seeds.url_of, range(count))):
        name = f"{key}-{path.rpartition('-')[2]}"
        file = ours.stack.folder / "images" / key[:2] / key[2:4] / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        questions.append(load.Question(f"/images/{name}", lambda response: response.body == data))
    ask_all = partial(load.closed, ours.endpoint, questions, at_once=8)
    return questions, costs.measure(ours, lambda: ask_all().checked())


@contextmanager
def _nginx(ours):
    server = f"""
        sendfile on;
        tcp_nopush on;
        location ~ ^/images/((..)(..).+)$ {{ alias {ours.stack.folder}/images/$2/$3/$1; }}
    """
    with Nginx(server) as process:
        yield Limit(process, ours.endpoint)
