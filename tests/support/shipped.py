"""Python environments that hold what the Dockerfile installs, and none of the tests' tools.

Linkcard's processes start from these, so a dependency that only development brings is missed.
`python -m tests.support.shipped` builds them, for those who go on to lose the network.
"""

import fcntl
import hashlib
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.processes import ROOT

UV = Path(sysconfig.get_path("scripts"), "uv")


def uv(*arguments, **options):
    subprocess.run([UV, "--quiet", *arguments], check=True, **options)


def python():
    """The interpreter of an environment that holds requirements.txt alone."""
    return _environment(["requirements.txt"], "--no-deps")


def python_with_browser():
    """The same with the headless extra, as in the headless image."""
    files = ["requirements.txt", "requirements-dev.txt"]
    return _environment(files, "--constraints", files[1], "playwright")


def _environment(files, *options):
    """Built once for each content of the files, so checkouts may share one .venv."""
    contents = [sys.base_prefix, sys.version, *((ROOT / name).read_text() for name in files)]
    key = hashlib.sha256("\0".join(contents).encode()).hexdigest()[:16]
    folder = (ROOT / ".venv/shipped" / key).resolve()
    complete = folder / "complete"
    if not complete.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                uv("venv", "--clear", "--python", sys.executable, folder)
                # Compiled beforehand, because some processes run on a read-only file system.
                install = ("pip", "install", "--python", folder, "--compile-bytecode")
                uv(*install, "--requirements", "requirements.txt", *options, cwd=ROOT)
                complete.touch()
    return folder / "bin/python"


if __name__ == "__main__":
    python()
    python_with_browser()
