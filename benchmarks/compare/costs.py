"""Measures the CPU that a service uses under a load."""

from benchmarks.compare.load import Outcome


class Cost:
    def __init__(self, outcome: Outcome, cpu_seconds: dict[str, float]):
        self.outcome = outcome
        self.by_role = {
            role: spent * 1e6 / outcome.operations for role, spent in cpu_seconds.items()
        }

    @property
    def microseconds(self):
        """Of all the service's processes, Redis and PostgreSQL included."""
        return sum(self.by_role.values())

    def as_dict(self):
        totals = {"rate": self.outcome.rate, "cpu_us": self.microseconds}
        return self.outcome._asdict() | totals | {"cpu_us_by_role": self.by_role}


def measure(service, run):
    """All CPU that the service uses while `run()` loads it. Idle CPU is not subtracted."""
    with service.observed():
        before = service.cpu_seconds()
        outcome = run()
        after = service.cpu_seconds()
    return Cost(outcome, {role: after[role] - before[role] for role in after})


def in_turns(runs, rounds, *, is_warm=False):
    """Each service's median round, with the errors of all. `runs` maps services to loads.

    They take turns, after a round to warm up, so that a change in the machine's speed hits all.
    """
    for run in () if is_warm else runs.values():
        run()
    turns = [{each.name: measure(each, run) for each, run in runs.items()} for _ in range(rounds)]
    return {name: _median([turn[name] for turn in turns]) for name in turns[0]}


def of_loads(service, loads, rounds):
    """Like `in_turns`, for several named loads on one service."""
    for run in loads.values():
        run()
    turns = [{name: measure(service, run) for name, run in loads.items()} for _ in range(rounds)]
    return {name: _median([turn[name] for turn in turns]) for name in loads}


def _median(costs):
    middle = sorted(costs, key=lambda cost: cost.microseconds)[len(costs) // 2]
    middle.outcome = middle.outcome._replace(errors=sum(cost.outcome.errors for cost in costs))
    return middle
