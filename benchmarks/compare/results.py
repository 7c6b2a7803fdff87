"""The file of results, with the machine and the versions that gave them."""

import json
import os
import platform
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from benchmarks.compare.rows import ROWS
from benchmarks.compare.services import TOOLS
from tests.support.processes import ROOT, program

CURRENT = ROOT / "benchmarks/results.json"
ROUGH = ROOT / "build/results.json"
PROGRAMS = {
    "PostgreSQL": ("postgres", "-V"),
    "Redis": ("redis-server", "-v"),
    "nginx": ("nginx", "-v"),
}


def begin(path, *, keep_rows):
    rows = json.loads(path.read_text())["rows"] if keep_rows and path.exists() else {}
    return {"machine": _machine(), "versions": _versions(), "rows": rows}


def save(results, path):
    results["rows"] = {name: results["rows"][name] for name in ROWS if name in results["rows"]}
    rounded = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.5g}"))
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(rounded, indent=1, ensure_ascii=False) + "\n")


def _machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processor = model[1] if model else platform.machine()
    return f"{len(os.sched_getaffinity(0))} cores of {processor} and {memory:.0f} GiB"


def _versions():
    is_optimised = "--enable-optimizations" in (sysconfig.get_config_var("CONFIG_ARGS") or "")
    is_packaged = sys.base_prefix == "/usr"  # Distributions optimise without that flag.
    build = "an optimised" if is_optimised or is_packaged else "an unoptimised"
    versions = {"Python": f"{platform.python_version()} ({build} build)"}
    for name, (command, option) in PROGRAMS.items():
        done = subprocess.run([program(command), option], capture_output=True, text=True)
        versions[name] = re.search(r"\d+(\.\d+)+", done.stdout + done.stderr)[0]
    for name in ("Iframely", "Node", "Synapse"):
        if (stamp := TOOLS / name.lower() / ".version").exists():
            versions[name] = stamp.read_text().split()[0]
    return ", ".join(f"{name} {version}" for name, version in versions.items())
