"""Records what a release stores and offers, for the tests in this folder.

    git worktree add ../release COMMIT
    .venv/bin/python -m tests.compatibility.record ../release tests/compatibility/formats/2

The release runs in both sizes, on this environment's packages, and is used as `scenario.py` says.
The tests pick up every folder in `formats/`, so record a new one for each release that stores or
offers more, after adding its features to the scenario. Never edit or replace an old recording:
a test that fails on one has found something that an upgrade would break.

    interface.txt       Routes, parameters, fields, commands, flags and settings
    SIZE/database.sql   A dump of SQLite or PostgreSQL
    SIZE/data/          The rest of the data folder
    SIZE/answers.json   Requests, the release's answers, and the throw-away keys that they need
    full/cache.json     The cache's entries, in base64
    full/broker.json    The domain queues and Celery's messages
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import redis

from tests.compatibility import interface, stores, web
from tests.compatibility.scenario import Scenario
from tests.support.processes import Process
from tests.support.sites import eventually
from tests.support.stack import Stack


class Release(Stack):
    """A stack that runs the code of another checkout."""

    def __init__(self, checkout, size, env):
        super().__init__(size, env=env)
        self.checkout = checkout
        self.manage = [sys.executable, checkout / "manage.py"]

    def add(self, name, *arguments, env=None, is_ready=lambda: True):
        options = {"env": env or self.env, "is_ready": is_ready, "cwd": self.checkout}
        self.parts[name] = Process([*self.manage, *arguments], **options)
        return self.parts[name].start(wait=False)

    def run(self, *arguments, env=None):
        options = {"env": self.env | (env or {}), "cwd": self.checkout, "encoding": "utf-8"}
        command = [*self.manage, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options)


def record_data(stack, folder):
    folder.mkdir()
    scenario = Scenario(stack)
    scenario.play()
    if stack.size == "full":
        stores.save_cache(stack.parts["cache"].client(), folder)
        broker = redis.Redis.from_url(stack.parts["broker"].url, decode_responses=True)
        leave_work_queued(stack, broker)
        stores.save_broker(broker, folder)
        scenario.facts["secret_key"] = stack.env["SECRET_KEY"]
    stack.parts["web0"].stop()
    stores.save_data(stack, folder)
    recorded = {"recorded_at": int(time.time()), **scenario.facts, "topics": scenario.topics}
    stores.write_json(folder / "answers.json", recorded)


def leave_work_queued(stack, broker):
    """Runs one worker at a time, so that each link of `web.IN_FLIGHT` stops where its name says."""

    def request(*names):
        for name in names:
            assert stack.preview(f"{web.QUEUED}/{name}", wait=0).status_code == 202

    def work(worker, until_two_in):
        stack.parts[worker].start()
        assert eventually(lambda: broker.llen(until_two_in) == 2, 60), stack.logs()
        stack.parts[worker].stop()

    stack.parts["beat"].stop()
    assert eventually(lambda: not broker.llen("store"), 60)
    stack.parts["fetch0"].stop()
    stack.parts["store"].stop()

    names = list(web.IN_FLIGHT)
    request(*names[:2])
    work("fetch0", until_two_in="store")
    work("store", until_two_in="fetch")
    [held_back] = [each for each in broker.lrange("fetch", 0, -1) if names[1] in each]
    broker.lrem("fetch", 1, held_back)
    request(names[2])
    work("fetch0", until_two_in="store")
    broker.lpush("fetch", held_back)
    request(*names[3:])
    assert (broker.llen("fetch"), broker.hlen("queues:payloads")) == (3, 2)


def record_interface(stack, folder):
    listed = stack.python(f"import runpy; runpy.run_path({interface.__file__!r}, None, '__main__')")
    (folder / "interface.txt").write_text(f"{listed}\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkout", type=Path, help="of the release")
    parser.add_argument("folder", type=Path, help="to write to, which must be new")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists, and a recording is never replaced.")
    options.folder.mkdir(parents=True)
    for size in ("embedded", "full"):
        with web.proxy() as proxy:
            env = web.SETTINGS | {"LINKCARD_EGRESS_PROXY": proxy.origin}
            with Release(options.checkout.resolve(), size, env) as stack:
                if size == "embedded":
                    record_interface(stack, options.folder)
                record_data(stack, options.folder / size)


if __name__ == "__main__":
    main()
