"""Runs a program where the only network is a loopback of its own, so nothing can get out."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.processes import ROOT, program

SEAL = """
"$0" link set lo up
mount --bind "$1/hosts" /etc/hosts
mount --bind "$1/nsswitch.conf" /etc/nsswitch.conf
shift
exec "$@"
"""


def run_sealed(module, *arguments, hosts=None, **options):
    """Like `python -m module`. Only the names in `hosts`, a map to addresses, resolve."""
    with tempfile.TemporaryDirectory() as folder:
        names = {"localhost": "127.0.0.1", **(hosts or {})}
        Path(folder, "hosts").write_text("".join(f"{ip} {name}\n" for name, ip in names.items()))
        Path(folder, "nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")
        unshare = [program("unshare"), "--map-root-user", "--net", "--mount"]
        inside = ["sh", "-ec", SEAL, program("ip"), folder, sys.executable, "-m", module]
        return subprocess.run([*unshare, *inside, *arguments], cwd=ROOT, **options)


def is_sealed():
    """Whether no interface of this namespace has a route, and loopback is the only one up."""
    has_routes = len(Path("/proc/self/net/route").read_text().splitlines()) > 1
    with_ipv6 = Path("/proc/self/net/if_inet6")
    lines = with_ipv6.read_text().splitlines() if with_ipv6.exists() else []
    return not has_routes and all(line.endswith(" lo") for line in lines)
