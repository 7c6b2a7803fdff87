import argparse
import gc
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

from benchmarks import capacity, tables
from benchmarks.compare import report, results
from benchmarks.compare.bench import Bench
from benchmarks.compare.profiling import Profiler
from benchmarks.compare.rows import ROWS

PYTHON_ROLES = ("web", "fetch", "decoders", "store", "beat", "proxy")


def main():
    options = _parser().parse_args()
    _prepare_process()
    is_rough = bool(options.quick or options.no_peers or options.profile)
    path = results.ROUGH if is_rough and not options.publish else results.CURRENT
    found = results.begin(path, keep_rows=bool(options.only))
    names = [name for name in ROWS if name in (options.only or ROWS)]
    profiler = Profiler(options.profile)
    sizes = {"is_quick": options.quick, "has_peers": not options.no_peers}
    with Bench(**sizes, profiler=profiler, folder=options.mix) as bench:
        for name in names:
            found["rows"][name] = _run(name, bench) | {"is_rough": is_rough}
            results.save(found, path)
    print(f"Results are in {path}.")
    if options.publish:
        tables.publish(report.sections(found))
        tables.publish(report.headlines(found), tables.README)
        capacity.main(["--publish"])
    return any("failure" in found["rows"][name] for name in names)


def _run(name, bench):
    title, measure = ROWS[name]
    print(f"{name}: {title}")
    started = time.monotonic()
    try:
        row = measure(bench).as_dict()
    except Exception as error:  # The other rows can still be measured.
        traceback.print_exc()
        row = {"failure": f"{error!r:.300}"}
    seconds = round(time.monotonic() - started)
    print(*report.lines_of(row), f"    took {seconds} s", sep="\n")
    bench.profiler.report(name)
    gc.collect()
    return {"title": title, "seconds": seconds} | row


def _prepare_process():
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        sys.exit("This network has a way out. Run scripts/benchmark, which makes a sealed one.")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as on Ctrl-C.
    sys.stdout.reconfigure(line_buffering=True)
    gc.disable()  # The generator's pauses would count as the service's latency.


def _row_names(text):
    names = text.replace(",", " ").split()
    if unknown := [name for name in names if name not in ROWS]:
        raise argparse.ArgumentTypeError(f"no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    return names


def _folder(text):
    if not any(Path(text).rglob("*.html")):
        raise argparse.ArgumentTypeError(f"{text} holds no .html files; unpack any archive first")
    return Path(text)


def _parser():
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description="Measure Linkcard beside nginx, Iframely and Synapse.",
        epilog="rows:\n" + "\n".join(f"  {name:16}{title}" for name, (title, _) in ROWS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--only", type=_row_names, metavar="ROW[,ROW]", help="keep the other rows' last results")
    add("--quick", action="store_true", help="smaller loads and one round, for tuning")
    add("--no-peers", action="store_true", help="leave out Iframely and Synapse")
    add("--profile", nargs="+", choices=PYTHON_ROLES, help="sample these roles with py-spy")
    add("--mix", type=_folder, metavar="FOLDER", help="saved pages and pictures for the row mix")
    add("--publish", action="store_true", help="rewrite the tables in the docs and the README")
    return parser


if __name__ == "__main__":
    sys.exit(main())
