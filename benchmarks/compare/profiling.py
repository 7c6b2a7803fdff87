"""Samples the Python stacks of some roles with py-spy, while they are measured."""

import signal
import subprocess
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

from benchmarks.compare.services import TOOLS
from tests.support.processes import ROOT

FOLDER = ROOT / "build/profiles"
RECORD = [TOOLS / "py-spy/bin/py-spy", "record", "--format=raw", "--function", "--nonblocking"]
SHOWN = 25


class Profiler:
    """Does nothing without roles."""

    def __init__(self, roles):
        self._roles = roles or ()
        self._stacks = defaultdict(Counter)  # By role.

    @contextmanager
    def watching(self, pids_by_role):
        with tempfile.TemporaryDirectory() as folder:
            spies = [
                _spy(role, pid, Path(folder, f"{role}.{pid}"))
                for role in self._roles
                for pid in pids_by_role.get(role, ())
            ]
            try:
                yield
            finally:
                for spy in spies:
                    spy.send_signal(signal.SIGINT)
                    spy.wait()
            for path in Path(folder).iterdir():
                for line in path.read_text().splitlines():
                    stack, _, samples = line.rpartition(" ")
                    self._stacks[path.stem][stack] += int(samples)

    def report(self, row):
        """Prints where the samples fell, and saves them as folded stacks for a flame graph."""
        for role, stacks in self._stacks.items():
            FOLDER.mkdir(parents=True, exist_ok=True)
            path = FOLDER / f"{row}-{role}.folded"
            path.write_text("".join(f"{stack} {samples}\n" for stack, samples in stacks.items()))
            print(f"  {stacks.total()} samples of {role}, in {path.relative_to(ROOT)}")
            _print_shares(stacks)
        self._stacks.clear()


def _spy(role, pid, output):
    command = [*RECORD, "--rate=250", f"--pid={pid}", f"--output={output}"]
    if role != "decoders":  # Among many threads, those without the GIL mostly wait.
        command.append("--gil")
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def _print_shares(stacks):
    own, within = Counter(), Counter()
    for stack, samples in stacks.items():
        frames = stack.split(";")
        own[frames[-1]] += samples
        within.update(dict.fromkeys(frames, samples))
    # Of frames with the same sample count, as in a chain of wrappers, keep the innermost.
    innermost = {samples: frame for frame, samples in within.items()}
    within = Counter({frame: samples for samples, frame in innermost.items()})
    for title, counts in (("In the function itself", own), ("With what it calls", within)):
        print(f"  {title}:")
        for frame, samples in counts.most_common(SHOWN):
            print(f"    {samples / stacks.total():6.1%}  {frame}")
