"""CPU time and memory of running processes, as the kernel counts them."""

import os
import re
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

TICKS = os.sysconf("SC_CLK_TCK")
SAMPLE_SECONDS = 0.5


def own_seconds(pid):
    """User and system time of all its threads, to the nanosecond."""
    with suppress(OSError):
        return time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid(3) gives on Linux.
    return 0.0


def family_seconds(process):
    """CPU time of the process and its descendants, running or exited."""
    return sum(own_seconds(pid) + _ended_children_seconds(pid) for pid in process.family())


def megabytes(pids):
    """Proportional set size, in which a page that several processes share counts once."""
    kibibytes = 0
    for pid in pids:
        with suppress(OSError, TypeError):  # It has just ended.
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            kibibytes += int(re.search(r"^Pss: +(\d+)", rollup, re.MULTILINE)[1])
    return kibibytes * 1024 / 1e6


def resident_megabytes(pid):
    """Resident set size, which unlike the proportional one does not change with other processes."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6


@contextmanager
def sampling(read):
    """Gives a list that fills with readings while the block runs."""
    readings, ended = [read()], threading.Event()

    def sample():
        while not ended.wait(SAMPLE_SECONDS):
            readings.append(read())

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield readings
    finally:
        ended.set()
        thread.join()


def _ended_children_seconds(pid):
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[13]) + int(fields[14])) / TICKS
    return 0.0
