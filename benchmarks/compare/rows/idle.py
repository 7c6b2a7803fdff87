"""What the service uses with nothing to do. Every other CPU figure includes its share of this."""

import time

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
        Figure("CPU", sum(cores.values()) * 1000, "ms/s"),
        Figure("memory", sum(megabytes.values()), "MB"),
    ]
    return Result(figures, facts={"cores": cores, "megabytes": megabytes})
