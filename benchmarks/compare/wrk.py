"""The highest rates come from wrk. It checks only statuses, so a sample is checked in full."""

import random
import subprocess
from pathlib import Path

from benchmarks.compare import load
from tests.support.processes import program

CONNECTIONS = 64
SAMPLE = 50
SCRIPT = Path(__file__).with_name("wrk.lua")


def saturate(endpoint, questions, seconds):
    """Send the requests in random order, repeating none until all have been sent."""
    questions = random.sample(questions, len(questions))
    command = [program("wrk"), "--threads=1", f"--connections={CONNECTIONS}", "--timeout=10s"]
    command += [f"--duration={seconds}s", f"--script={SCRIPT}"]
    command += [f"--header={header}" for header in endpoint.headers]
    done = subprocess.run(
        [*command, f"http://127.0.0.1:{endpoint.port}"],
        input="".join(f"{question.target} {question.json}\n" for question in questions),
        capture_output=True,
        text=True,
        check=True,
        timeout=seconds + 60,
    )
    operations, errors, *times = done.stdout.splitlines()[-1].split()
    outcome = load.Outcome(int(operations), int(errors), *map(float, times))
    sample = load.closed(endpoint, questions[:SAMPLE], at_once=4)
    return outcome._replace(errors=outcome.errors + sample.errors)
