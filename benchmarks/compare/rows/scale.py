"""The same work on a table ten times as large."""

import random
import statistics
from urllib.parse import urlencode

from benchmarks.compare import client, costs, load, seeds
from benchmarks.compare.figures import OURS, Figure, Result, Target

SLOWER = 1.5
CONTROL = "control: a page that reads no card"  # Shows how the machine itself has drifted.
TABLES = {"card": "previews_card", "naming": "imaging_naming", "image": "imaging_image"}
CARD_LIST = "/admin/previews/card/"


def million(bench):
    ours, small = bench.linkcard, len(bench.cached_cards)
    large = small * bench.size(10, quick=2)
    ours.call("drop_unseeded_cards")
    before, _ = _timings(bench, small)
    bench.seed_cards(seeds.url_of(0), small, large)
    after, cost = _timings(bench, large)
    baseline = f"{small:,} cards"
    found = [
        Figure(what, after[what], "ms", {baseline: before[what]}, Target(SLOWER, baseline))
        for what in after
        if what != CONTROL
    ]
    found.append(Figure(CONTROL, after[CONTROL], "ms", {baseline: before[CONTROL]}))
    facts = {f"{name}_row_bytes": ours.row_bytes(table) for name, table in TABLES.items()}
    facts |= {"cards": large, "packed_bytes": ours.packed_bytes(seeds.url_of(0))}
    return Result(found, {OURS: cost}, facts)


def _timings(bench, cards):
    cost = _database_hits(bench, cards)
    batches = bench.linkcard.call("time_beat_batches", bench.size(7, quick=3), cards)
    numbers = random.sample(range(cards), bench.size(30, quick=10))
    of_staff = bench.linkcard.call("time_staff_work", numbers)
    timings = {
        "database hit": cost.outcome.checked().p50_ms,
        **_admin_timings(bench, cards),
        "beat batch": statistics.median(batches) * 1000,
        **{what: seconds * 1000 for what, seconds in of_staff.items()},
    }
    return timings, cost


def _admin_timings(bench, cards):
    ours = bench.linkcard
    endpoint = client.Endpoint(ours.endpoint.port, (f"Cookie: {ours.call('sign_in')}",))
    numbers = random.sample(range(1, cards, 10), bench.size(60, quick=5))
    searches = {
        "admin search for a link": [seeds.url_of(number) for number in numbers],
        "for a small site": [seeds.host_of(number) for number in numbers],
        "for a site with a tenth of the cards": [seeds.LARGE_SITE] * len(numbers),
        "admin list of all cards": [""] * len(numbers),
    }
    title = bench.model.title.encode()

    def median_ms(texts):
        questions = [
            load.Question(f"{CARD_LIST}?{urlencode({'q': text})}", lambda page: title in page.body)
            for text in texts
        ]
        return load.closed(endpoint, questions, at_once=1).checked().p50_ms

    form = load.Question("/admin/moderation/domainrule/add/", lambda page: b"form" in page.body)
    control = load.closed(endpoint, [form] * len(numbers), at_once=1).checked().p50_ms
    return {what: median_ms(texts) for what, texts in searches.items()} | {CONTROL: control}


def _database_hits(bench, cards):
    """One request at a time, each for another card, with nothing in Redis."""
    ours = bench.linkcard
    with ours.stack.parts["cache"].client() as cache:
        cache.flushall()
    questions = bench.questions_about_seeds(
        random.sample(range(cards), bench.size(2000, quick=300))
    )
    return costs.measure(ours, lambda: load.closed(ours.endpoint, questions, at_once=1))
