"""What our processes use with nothing to do. Every other CPU figure includes its share of this."""

import time

from benchmarks.compare.costs import STORES
from benchmarks.compare.figures import Figure, Result


def idle(bench):
    service, seconds = bench.linkcard, bench.size(10, quick=2)
    time.sleep(2)  # The decoders are still importing.
    before = service.cpu_seconds()
    time.sleep(seconds)
    cores = {
        role: max(spent - before[role], 0) / seconds
        for role, spent in service.cpu_seconds().items()
    }
    megabytes = service.megabytes()
    figures = [
        Figure("CPU", _ours(cores) * 1000, "ms/s"),
        Figure("memory", _ours(megabytes), "MB"),
    ]
    return Result(figures, facts={"cores": cores, "megabytes": megabytes})


def _ours(by_role):
    return sum(value for role, value in by_role.items() if role not in STORES)
