"""Links that decide, and statistics. Each is compared with the simplest case, in the same run."""

import json
from functools import partial

from benchmarks.compare import client, costs, load, seeds, wrk
from benchmarks.compare.figures import OURS, Figure, Result, Target
from benchmarks.compare.rows import redirects
from benchmarks.compare.rows.cached import ROUND_SECONDS

PLAIN = "a plain link"
ONE_LINK = "one link's"
VISITOR = (*redirects.BROWSER, "Accept-Language: en-NZ,en;q=0.9", "CF-IPCountry: NZ")
SEEDED_AT_ONCE = 100_000


def rules(bench):
    """Three rules, of which the visitor meets the last."""
    ours = bench.linkcard
    endpoint, counted = ours.endpoint._replace(headers=VISITOR), redirects.counted(ours)
    plain = redirects.visits(bench)
    _inside(ours, "copy_with_rules", len(plain))
    ruled = [
        load.Question(f"/s/r{code}", lambda seen: b"/for-new-zealand\r\n" in seen.head)
        for code in bench.codes
    ]

    def saturate(questions):
        return counted(wrk.saturate(endpoint, questions, ROUND_SECONDS))

    found, spent = [], {}
    for what, count in (("CPU, spread over the codes", len(plain)), ("CPU, one hot code", 1)):
        loads = {PLAIN: plain[:count], OURS: ruled[:count]}
        runs = {name: partial(saturate, questions) for name, questions in loads.items()}
        measured = costs.of_loads(ours, runs, bench.rounds)
        cpu = {name: cost.microseconds for name, cost in measured.items()}
        found.append(Figure(what, cpu[OURS], "µs", {PLAIN: cpu[PLAIN]}, Target(1.5, PLAIN)))
        spent = spent or measured
    return Result(found, spent)


def account_statistics(bench):
    """Every link was clicked in the 30 days. The baseline is a link with one click."""
    ours, links = bench.linkcard, bench.size(1_000_000, quick=100_000)
    endpoint = client.Endpoint(
        ours.endpoint.port, (f"Authorization: Bearer {ours.stack.create_key('statistics')}",)
    )
    clicks = sum(
        _inside(ours, "add_clicked_links", first, first + SEEDED_AT_ONCE)
        for first in range(0, links, SEEDED_AT_ONCE)
    )
    _inside(ours, "settle")

    def ask(path, expected):
        def is_right(response):
            answer = json.loads(response.body)
            return sum(row["clicks"] for row in answer["by_referrer"]) == expected

        questions = [load.Question(f"{path}?days=31", is_right)] * bench.size(100, quick=30)
        return costs.measure(ours, lambda: load.closed(endpoint, questions, at_once=1))

    one = ask(f"/api/v1/links/s{seeds.code_of(links - 1)}/stats", 1)
    whole = ask("/api/v1/stats", clicks)
    baseline = {ONE_LINK: one.outcome.p50_ms}
    figure = Figure("median time", whole.outcome.p50_ms, "ms", baseline, Target(20, ONE_LINK))
    return Result([figure], {OURS: whole, ONE_LINK: one}, {"links": links, "clicks": clicks})


def _inside(service, function, *arguments):
    imports = "import json; from benchmarks import link_seeding"
    code = f"{imports}; print(json.dumps(link_seeding.{function}(*{arguments!r})))"
    return json.loads(service.stack.python(code))
