"""docker-compose.yml as Compose itself understands it. This needs no Docker engine."""

import json
import shutil
import subprocess

from tests.support.processes import ROOT, program

PUBLIC_URL = "https://cards.example"


def configure(folder, address=PUBLIC_URL):
    command = [ROOT / "scripts/configure", address]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def run_config(folder):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    command = [program("docker-compose"), "--profile", "*", "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)


def resolve(folder, **settings):
    """The file with new secrets, and these settings in linkcard.env."""
    configure(folder).check_returncode()
    if settings:
        (folder / "linkcard.env").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    done = run_config(folder)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)
