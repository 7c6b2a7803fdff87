"""Results as text: for the terminal, and as tables for the documentation."""

from benchmarks.tables import number, table

VERDICTS = {True: "met", False: "**missed**", None: ""}
HEADLINES = {  # The rows whose first figure is in the README.
    "cached": "CPU for a cached card",
    "stored": "CPU for serving a stored image",
    "page": "CPU for a new page",
    "guarded": "The same over TLS and through the proxy, from a busy site",
    "guarded-new": "The same from a site that is new to us",
    "image": "CPU for a new page and its image, which Iframely does not store",
    "redirect": "CPU for a redirect, among 100,000 codes",
    "stampede": "Fetches for 100,000 requests for one new link (peers: 1,000 requests)",
}


def lines_of(row):
    if "failure" in row:
        yield f"  FAILED: {row['failure']}"
    for figure in row.get("figures", ()):
        what, value, baselines, target, verdict = _cells(figure)
        parts = [f"{what}: {value}", baselines, target and f"target {target}", verdict.strip("*")]
        yield "  " + " | ".join(filter(None, parts))
    for name, cost in row.get("costs", {}).items():
        rate, p50, p99, spent, roles, errors = _cost_cells(cost)
        yield (
            f"    {name:8} {rate}/s, p50 {p50} ms, p99 {p99} ms, {errors} errors; CPU {spent} µs"
            + (f" ({roles})" if roles else "")
        )
    for name, fact in row.get("facts", {}).items():
        yield f"    {name}: {_listed(fact) if isinstance(fact, dict) else number(fact)}"


def sections(results):
    rows = results["rows"].values()
    figures = [cells for row in rows for cells in _figure_lines(row)]
    costs = [
        ["" if position else row["title"], name, *_cost_cells(cost)]
        for row in rows
        for position, (name, cost) in enumerate(row.get("costs", {}).items())
    ]
    figure_head = ["Work", "Figure", "Linkcard", "Baselines (our ratio)", "Target", ""]
    cost_head = ["Work", "Service", "Per second", "p50 ms", "p99 ms", "CPU µs", "By role"]
    return {
        "setting": _setting(results),
        "figures": table(figure_head, figures),
        "costs": table([*cost_head, "Errors"], costs),
    }


def headlines(results):
    head = ["All processes counted, stores included", "Linkcard", "Baselines (our ratio)"]
    rows = [
        [what, *_cells(results["rows"][name]["figures"][0])[1:3]]
        for name, what in HEADLINES.items()
        if "figures" in results["rows"].get(name, {})
    ]
    return {"headlines": table(head, rows)}


def _setting(results):
    minutes = sum(row.get("seconds", 0) for row in results["rows"].values()) / 60
    text = f"Measured in {minutes:.0f} minutes on {results['machine']}, with {results['versions']}."
    if rough := [name for name, row in results["rows"].items() if row["is_rough"]]:
        text += f" Shortened or profiled, and so only rough: {', '.join(rough)}."
    return text


def _figure_lines(row):
    if "failure" in row:
        yield [row["title"], "The row failed.", "", "", "", VERDICTS[False]]
    for position, figure in enumerate(row.get("figures", ())):
        yield ["" if position else row["title"], *_cells(figure)]


def _cells(figure):
    value, unit = figure["value"], figure["unit"]
    baselines = [
        f"{name} {_amount(theirs, unit)}" + (f" ({number(value / theirs)}×)" if theirs > 0 else "")
        for name, theirs in figure["baselines"].items()
    ]
    target = _target(figure["target"], unit) if figure["target"] else ""
    verdict = VERDICTS[figure["is_met"]]
    return figure["what"], _amount(value, unit), ", ".join(baselines), target, verdict


def _target(target, unit):
    limit, times = target["limit"], target["times"]
    bound = f"{number(limit)}× {times}" if times else _amount(limit, unit)
    return f"{'≥' if target['is_floor'] else '≤'} {bound}"


def _cost_cells(cost):
    # Omit idle roles, which would clutter the list.
    busy = {role: us for role, us in cost["cpu_us_by_role"].items() if us >= cost["cpu_us"] / 100}
    return [
        *(number(cost[name]) for name in ("rate", "p50_ms", "p99_ms", "cpu_us")),
        "" if list(busy) == ["server"] else _listed(busy),
        number(cost["errors"]),
    ]


def _amount(value, unit):
    return f"{number(value)}{'' if unit.startswith('/') else ' '}{unit}".strip()


def _listed(values):
    return ", ".join(f"{name} {number(value)}" for name, value in values.items())
