"""Short links. A redirect's cost includes writing its click to the database."""

import json
import time
from itertools import count

from benchmarks.compare import costs, figures, load, seeds
from benchmarks.compare.figures import OURS, Result, Target
from benchmarks.compare.rows.cached import at_rate, beside_nginx

PEAK_RATE = 4000
FLUSH_PATIENCE = 20
BROWSER = (
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Referer: https://chat.example/rooms/mill",
)


def spread(bench):
    ours = bench.linkcard
    spent, facts = beside_nginx(bench, _visitor(ours), {ours: visits(bench)}, counted(ours))
    facts["cache_bytes_per_link"] = ours.cache_bytes("link:*")
    for table in ("shortlink", "total", "tally"):
        facts[f"{table}_row_bytes"] = ours.row_bytes(f"shortlinks_{table}")
    return Result([figures.cpu(spent, Target(15, "nginx"))], spent, facts)


def hot(bench):
    ours = bench.linkcard
    spent, facts = beside_nginx(bench, _visitor(ours), {ours: visits(bench)[:1]}, counted(ours))
    return Result([figures.cpu(spent, Target(6, "nginx"))], spent, facts)


def paced(bench):
    ours = bench.linkcard
    return at_rate(bench, _visitor(ours), visits(bench), PEAK_RATE, counted(ours))


def shorten(bench):
    ours, seconds = bench.linkcard, bench.size(3, quick=1)
    questions = (
        load.Question("/api/v1/links", lambda response: response.status == 201, body)
        for body in (json.dumps({"url": seeds.url_of(number)}) for number in count())
    )
    spent = {
        OURS: costs.measure(
            ours, lambda: load.closed(ours.endpoint, questions, at_once=4, seconds=seconds)
        )
    }
    return Result([figures.cpu(spent, unit="ms")], spent)


def _visitor(service):
    return service.endpoint._replace(headers=BROWSER)


def visits(bench):
    def visit(number, code):
        location = f": {seeds.url_of(number)}\r\n".encode()
        return load.Question(
            f"/s/{code}", lambda seen: seen.status == 302 and location in seen.head
        )

    return [visit(number, code) for number, code in enumerate(bench.codes)]


def counted(service):
    """Waits for the clicks of each load to reach the database. Those that never do are errors."""

    def total():
        return service.stack.sql("SELECT coalesce(sum(clicks), 0)::bigint FROM shortlinks_total")[
            0
        ][0]

    def finish(outcome):
        nonlocal expected
        expected += outcome.operations
        deadline = time.monotonic() + FLUSH_PATIENCE
        while (stored := total()) < expected and time.monotonic() < deadline:
            time.sleep(1)
        lost, expected = max(expected - stored, 0), stored
        return outcome._replace(errors=outcome.errors + lost)

    expected = total()
    return finish
