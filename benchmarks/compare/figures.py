"""What a row reports: figures beside their baselines and targets."""

from dataclasses import asdict, dataclass, field

OURS = "Linkcard"


@dataclass
class Target:
    limit: float
    times: str | None = None  # The baseline that `limit` multiplies, if it is a ratio.
    is_floor: bool = False


@dataclass
class Figure:
    what: str
    value: float
    unit: str
    baselines: dict[str, float] = field(default_factory=dict)
    target: Target | None = None

    @property
    def is_met(self):
        """None without a target, or without the baseline that it names."""
        target = self.target
        if target is None or (target.times and target.times not in self.baselines):
            return None
        limit = target.limit * self.baselines.get(target.times, 1)
        return self.value >= limit if target.is_floor else self.value <= limit


@dataclass
class Result:
    figures: list[Figure]
    costs: dict = field(default_factory=dict)  # Of each service.
    facts: dict = field(default_factory=dict)  # Whatever else the capacity plan or a reader needs.

    def as_dict(self):
        errors = {name: cost.outcome.errors for name, cost in self.costs.items()}
        figures = self.figures
        if any(errors.values()):
            figures = [*figures, compared("wrong or failed answers", errors, "", Target(0))]
        return {
            "figures": [asdict(figure) | {"is_met": figure.is_met} for figure in figures],
            "costs": {name: cost.as_dict() for name, cost in self.costs.items()},
            "facts": self.facts,
        }


def compared(what, values, unit, target=None):
    """`values` maps the names of services, ours among them, to their results."""
    baselines = {name: value for name, value in values.items() if name != OURS}
    return Figure(what, values[OURS], unit, baselines, target)


def cpu(costs, target=None, unit="µs"):
    scale = {"µs": 1, "ms": 1000}[unit]
    spent = {name: cost.microseconds / scale for name, cost in costs.items()}
    return compared("CPU", spent, unit, target)
