"""Compares extraction's CPU time with trafilatura's: python -m benchmarks.extraction_speed FOLDER

Both start from the bytes of a page. They take turns, so that a busy machine slows both alike,
and each page counts with its best round. Turns of one page leave the processor's caches cold.
"""

import json
import statistics
import subprocess
import sys
import time

from benchmarks.labelled_pages import LabelledPage, argument_parser, load
from fetcher.extraction import read_page

BASELINE = """
import json, pathlib, sys, time
import trafilatura
from trafilatura.meta import reset_caches

print(trafilatura.__version__, flush=True)
for line in sys.stdin:
    if not line.strip():  # A new round must not profit from the answers of the last.
        reset_caches()
        continue
    path, url = json.loads(line)
    body = pathlib.Path(path).read_bytes()
    start = time.process_time()
    trafilatura.extract_metadata(body, default_url=url)
    print(time.process_time() - start, flush=True)
"""


def own_seconds(page: LabelledPage, parser: str) -> float:
    body = page.path.read_bytes()
    start = time.process_time()
    read_page(body, page.url, parser=parser)
    return time.process_time() - start


def compare(pages: list[LabelledPage], parser: str, python: str, rounds: int, size: int) -> None:
    ours, theirs = [float("inf")] * len(pages), [float("inf")] * len(pages)
    pipe = subprocess.PIPE
    with subprocess.Popen([python, "-c", BASELINE], stdin=pipe, stdout=pipe, text=True) as baseline:
        if not (baseline.stdin and baseline.stdout and (version := baseline.stdout.readline())):
            raise SystemExit(f"{python} cannot import trafilatura: see --baseline-python.")
        for _ in range(rounds):
            for start in range(0, len(pages), size):
                turn = list(enumerate(pages[start : start + size], start))
                for index, page in turn:
                    print(json.dumps([str(page.path), page.url]), file=baseline.stdin, flush=True)
                    theirs[index] = min(theirs[index], float(baseline.stdout.readline()))
                for index, page in turn:
                    ours[index] = min(ours[index], own_seconds(page, parser))
            print(file=baseline.stdin)
    _print_row(f"linkcard ({parser})", ours)
    _print_row(f"trafilatura {version.strip()}", theirs)
    print(f"ratio of medians     {statistics.median(ours) / statistics.median(theirs):.3f}")


def _print_row(name: str, seconds: list[float]) -> None:
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{name:20} median {median:6.2f} ms   slowest {worst:7.1f} ms")


if __name__ == "__main__":
    command = argument_parser(__doc__)
    command.add_argument("--baseline-python", default=sys.executable, help="has trafilatura")
    command.add_argument("--rounds", type=int, default=2)
    command.add_argument("--turn", type=int, default=25, help="pages in one turn")
    options = command.parse_args()
    pages = load(options.folder, options.manifest)
    compare(pages, options.parser, options.baseline_python, options.rounds, options.turn)
