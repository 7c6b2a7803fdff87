"""Schemathesis against a server: `python -m tests.service.fuzz_api [ITS OPTIONS]`.

It invents URLs, which the server then fetches, so both run in a sealed network namespace.
"""

import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.sealed import is_sealed, run_sealed
from tests.support.sites import Site, image, page
from tests.support.stack import Stack

# The examples' host is a site of ours, so that some answers are whole cards.
HOST, ADDRESS = "example.org", "127.8.0.1"
CONFIGURATION = Path(__file__).with_name("schemathesis.toml")


def run(*options, **process):
    return run_sealed("tests.service.fuzz_api", *options, hosts={HOST: ADDRESS}, **process)


def fuzz(options):
    routes = {"*": page("Mill", "/a", description="Turns"), "/a": image()}
    site = Site(routes, tls=True, address=ADDRESS, port=443, names=[HOST])
    with site, Stack("embedded") as stack:
        program = [Path(sysconfig.get_path("scripts"), "schemathesis"), "--config-file"]
        env = stack.env | {"LINKCARD_KEY": stack.key}
        command = [*program, CONFIGURATION, "run", f"{stack.base}/api/schema", *options]
        status = subprocess.run(command, cwd=stack.folder, env=env).returncode
        print(stack.logs())
        return status


if __name__ == "__main__":
    sys.exit(fuzz(sys.argv[1:]) if is_sealed() else run(*sys.argv[1:]).returncode)
