"""A capacity plan and a monthly cost, from the benchmark's results and the stated inputs.

Run as `python -m benchmarks.capacity`, with `--set NAME=VALUE` to try other inputs.
"""

import argparse
import json
import math
from dataclasses import fields, replace
from pathlib import Path

from benchmarks.planning import needs
from benchmarks.planning.inputs import Inputs
from benchmarks.tables import number, publish, table

RESULTS = Path(__file__).with_name("results.json")
STORE_NAMES = {"redis": "Redis, both", "postgres": "PostgreSQL"}
GROWTH = 10


def sections(measured, inputs):
    return {
        "work": _work(measured, inputs),
        "cores": _cores(measured, inputs),
        "volumes": _volumes(measured, inputs),
        "bill": _bill(measured, inputs),
        "inputs": _inputs(inputs),
    }


def _work(measured, inputs):
    rows = [
        [what, number(rate), _cell(cores.total())]
        for what, (rate, cores) in needs.preview_work(measured, inputs).items()
    ]
    busy = needs.preview_cores(measured, inputs).total()
    verdict = _verdict(f"{number(busy)} cores are busy", busy, inputs.most_cores)
    return f"{table(['Work at the peak', 'Per second', 'Busy cores'], rows)}\n\n{verdict}"


def _verdict(statement, value, most):
    outcome = "met" if value <= most else "**missed**"
    return f"{statement}. The target is at most {number(most)}: {outcome}."


def _cores(measured, inputs):
    grown = inputs.times(GROWTH)
    columns = {
        "Previews: busy cores": needs.preview_cores(measured, inputs),
        "Processes": needs.processes(measured, inputs),
        "Memory, GB": needs.gigabytes(measured, inputs),
        "Short links: busy cores": needs.link_cores(measured, inputs),
        f"Previews × {GROWTH}": needs.preview_cores(measured, grown),
        f"Short links × {GROWTH}": needs.link_cores(measured, grown),
    }
    rows = [
        [STORE_NAMES.get(role, role), *(_cell(column.get(role)) for column in columns.values())]
        for role in (*needs.OUR_ROLES, *STORE_NAMES)
    ]
    rows.append(["**All**", *(_cell(sum(column.values())) for column in columns.values())])
    cores = needs.provided(needs.preview_cores(measured, inputs).total(), inputs)
    verdict = f"Kept at most {inputs.busy_share:.0%} busy, previews need **{cores} cores**."
    return f"{table(['Role', *columns], rows)}\n\n{verdict}"


def _volumes(measured, inputs):
    grown = needs.volumes(measured, inputs.times(GROWTH))
    rows = [
        [what, f"{number(amount)} {unit}", f"{number(grown[what][0])} {unit}"]
        for what, (amount, unit) in needs.volumes(measured, inputs).items()
    ]
    cards = needs.card_gigabytes(measured, inputs)
    verdict = _verdict(f"The cards take {number(cards)} GB", cards, inputs.most_card_gb)
    return f"{table(['', 'Design load', f'× {GROWTH}'], rows)}\n\n{verdict}"


def _bill(measured, inputs):
    rows = [
        [what, number(amount), f"${number(price)}", f"${amount * price:,.0f}"]
        for what, amount, price in needs.monthly_costs(measured, inputs)
    ]
    total = needs.total_cost(measured, inputs)
    doubled = needs.total_cost(measured, replace(inputs, mean_redirects=2 * inputs.mean_redirects))
    verdict = (
        f"At a mean of {number(inputs.mean_redirects)} redirects a second, that is "
        f"**${total:,.0f} a month**, {'within' if total <= inputs.budget else 'over'} the budget "
        f"of ${inputs.budget:,.0f}. At twice that mean it is ${doubled:,.0f}."
    )
    return f"{table(['', 'Amount', 'Price', 'A month'], rows)}\n\n{verdict}"


def _inputs(inputs):
    rows = [
        [f"`{each.name}`", number(getattr(inputs, each.name)), each.metadata["meaning"]]
        for each in fields(inputs)
    ]
    return table(["Input", "Value", "Meaning"], rows)


def _cell(value):
    return "" if value is None else number(round(value, 2))


def _setting(text):
    name, _, value = text.partition("=")
    if name not in {each.name for each in fields(Inputs)}:
        raise argparse.ArgumentTypeError(f"no input {name!r}; docs/performance.md lists them")
    try:
        if 0 < float(value) < math.inf:
            return name, float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{name} must be a number above 0, not {value!r}")


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.capacity", description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--publish", action="store_true", help="write into docs/performance.md")
    options = parser.parse_args(arguments)
    try:
        measured = needs.Measured(json.loads(options.results.read_text())["rows"])
        found = sections(measured, Inputs(**dict(options.set)))
    except (OSError, needs.MissingRow) as error:
        parser.exit(1, f"{error}\n")
    if options.publish:
        publish(found)
    else:
        print(*found.values(), sep="\n\n")


if __name__ == "__main__":
    main()
