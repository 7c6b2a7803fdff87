"""The short-link scenarios on PostgreSQL and Redis, as Markdown: python -m benchmarks.short_links

One web process serves. CPU is that of the web process, the database and the cache together,
from the first visit until the last click is in the table.
"""

import argparse
import os
import random
import time
from collections import Counter
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from benchmarks.compare import usage
from benchmarks.tables import DOCUMENT, number, publish, table
from tests.shortlinks import traffic
from tests.shortlinks.regions import FarRegion, Home
from tests.shortlinks.traffic import CREATE, target_of
from tests.support.sites import eventually

IMPORTED = 200_000
VISITED = 100_000
REGULAR_RATE = 4000
VIRAL_RATE = 12_000
VISITS_PER_CREATE = 50
HEAD = ["Scenario", "Rate held", "Served", "p50 ms", "p99 ms", "p99 ÷ regular", "CPU µs", "Also"]


class Result(NamedTuple):
    outcome: traffic.Outcome
    cpu_us: float
    is_exact: bool
    growth_mb: float


class Scenarios:
    def __init__(self, home, seconds):
        self.home, self.seconds = home, seconds
        self.codes = [f"c{n}" for n in range(VISITED)]
        self.random = random.Random(1)
        self.rows, self.created = [], []
        self.regular_p99 = None

    def regular_day(self):
        result = self.run(self.visits(creates=True))
        self.regular_p99 = result.outcome.percentile_ms(0.99)
        made = result.outcome.created
        self.add("Regular day", result, f"{len(made):,} creates, {len(set(made)):,} codes")

    def viral(self):
        code, visits = self.codes[0], []
        for other in self.visits(creates=True):
            visits += [other, *[code] * (VIRAL_RATE // REGULAR_RATE - 1)]
        before = self.home.cache_uses(code)
        result = self.run(visits)
        reads = (self.home.cache_uses(code) - before) / result.outcome.seconds
        self.add("Viral", result, f"{number(reads)} cache reads a second for the code")

    def counter_in_trouble(self):
        for name, trouble in (
            ("Counter 25 times slower", self.home.slow_counter(25)),
            ("Counter frozen", self.home.locked("shortlinks_clickbatch")),
        ):
            result = self.run(self.visits(creates=True), trouble)
            self.add(name, result, f"memory {result.growth_mb:+.0f} MB")

    def cache_in_trouble(self):
        cache = self.home.parts["cache"]
        self.add("Cache frozen", self.run(self.visits(), between(cache.freeze, cache.thaw)))
        assert eventually(lambda: self.home.get("/readyz").json()["cache"] == "ok")
        self.add("Cache killed", self.run(self.visits(), between(cache.kill, cache.start)))

    def far_region(self):
        with FarRegion(self.home) as far:
            far.catch_up()
            first_visits = self.random.sample(self.codes, min(VISITED, len(self.visits())))
            result = self.run(first_visits, port=far.port)
            with far.lagging():
                [code] = self.home.seed("unreplicated", 1)
                lacked = traffic.send([far.port], [code], rate=1000, connections=1)
        verdict = "served" if lacked.served else "NOT served"
        note = f"a code that the replica lacks is {verdict} in {lacked.percentile_ms(1):.0f} ms"
        self.add("Far region, all first visits", result, note)

    def warm_up(self):
        traffic.send(self.home.ports, self.codes, rate=100_000)
        assert eventually(lambda: len(self.home.clicks()) == VISITED, 60)

    def visits(self, *, creates=False):
        visits = []
        for _ in range(REGULAR_RATE * self.seconds // VISITS_PER_CREATE):
            visits += [*self.random.choices(self.codes, k=VISITS_PER_CREATE), *[CREATE] * creates]
        return visits

    def run(self, visits, trouble=None, port=None):
        home, web = self.home, self.home.parts["web0"]
        before, total = Counter(home.clicks()), self.counted()
        cpu, memory = self.cpu_seconds(), usage.megabytes(web.family())
        with trouble or nullcontext():
            rate = len(visits) / self.seconds
            outcome = traffic.send([port or home.ports[0]], visits, rate=rate, key=home.key)
            growth = usage.megabytes(web.family()) - memory
        deadline = time.monotonic() + 30
        while self.counted() < total + outcome.served.total() and time.monotonic() < deadline:
            time.sleep(0.5)
        cpu_us = (self.cpu_seconds() - cpu).total() / outcome.visits * 1e6
        return Result(outcome, cpu_us, home.clicks() == before + outcome.served, growth)

    def counted(self):
        return self.home.sql("SELECT coalesce(sum(clicks), 0) FROM shortlinks_total")[0][0]

    def cpu_seconds(self):
        """CPU time per part, kept apart so that a restarted part cannot lower the total."""
        return Counter({name: usage.family_seconds(part) for name, part in self.home.parts.items()})

    def add(self, name, result, *notes):
        outcome, p99 = result.outcome, result.outcome.percentile_ms(0.99)
        counts = "counts exact" if result.is_exact else "COUNTS WRONG"
        cells = [name, f"{outcome.visits / outcome.seconds:,.0f}/s", f"{outcome.share_served:.2%}"]
        figures = (outcome.percentile_ms(0.5), p99, p99 / self.regular_p99, result.cpu_us)
        self.rows.append([*cells, *map(number, figures), "; ".join([counts, *notes])])


@contextmanager
def between(start, end):
    start()
    try:
        yield
    finally:
        end()


def timed_import(home):
    rows = (
        f"2025-03-04T09:30:00+01:00,s.example,c{n},https://s.example/c{n},{target_of(f'c{n}')},"
        f"Title {n},food|weekly,{n % 100}\n"
        for n in range(IMPORTED)
    )
    file = home.folder / "shlink.csv"
    file.write_text(
        "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n" + "".join(rows)
    )
    started = time.perf_counter()
    printed = home.run("import_links", file, "--account", "tests").stdout
    assert f"{IMPORTED:,} created" in printed, printed
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=8, help="of load in each scenario")
    parser.add_argument("--publish", action="store_true", help="write to docs/short-links.md")
    options = parser.parse_args()
    busy = os.getloadavg()[0]
    with Home() as home:
        import_seconds = timed_import(home)
        scenarios = Scenarios(home, options.seconds)
        scenarios.warm_up()
        scenarios.regular_day()
        scenarios.viral()
        scenarios.counter_in_trouble()
        scenarios.far_region()
        scenarios.cache_in_trouble()
    report = (
        f"{table(HEAD, scenarios.rows)}\n\nImporting {IMPORTED:,} rows took "
        f"{import_seconds:.0f} s. The load average before the run was {busy:.1f}."
    )
    print(report)
    if options.publish:
        publish({"scenarios": report}, DOCUMENT.with_name("short-links.md"))


if __name__ == "__main__":
    main()
