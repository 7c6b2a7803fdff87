import ctypes
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fetcher import sandbox
from fetcher.failures import Failure, FetchError
from tests.support.sites import eventually

BUSY_PARENT = """
import os, sys
from fetcher import sandbox
from tests.fetcher.test_sandbox import spin
from django.conf import settings
settings.configure(LINKCARD_DECODERS=2)
print(sandbox.run(os.getpid, domain="a"), flush=True)
sandbox.run(spin, sys.argv[1], domain="a", seconds=60)
"""


@pytest.fixture(autouse=True)
def fresh_pool(settings):
    settings.LINKCARD_DECODERS = 2
    sandbox.stop()
    yield
    sandbox.stop()


def run(function, *args, domain="site.test", **options):
    return sandbox.run(function, *args, domain=domain, **options)


def is_alive(pid):
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def refuse():
    raise FetchError(Failure.TOO_LARGE, "Far too large.")


def hold(started, released):
    started.touch()
    return eventually(released.exists, 20)


def spin(started):
    Path(started).touch()
    sum(range(10**12))


def exit_with_a_job():
    os._exit(run(abs, -7))


def test_jobs_run_in_one_reused_child():
    assert run(os.getpid) == run(os.getpid) != os.getpid()
    assert run(bytes.upper, b"a" * 5_000_000) == b"A" * 5_000_000


def test_a_fetch_error_is_passed_on():
    with pytest.raises(FetchError, match="Far too large") as caught:
        run(refuse)
    assert caught.value.failure == Failure.TOO_LARGE


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ((re.match, "(a+)+b", "a" * 99), "too long"),
        ((bytearray, 2 * 1024**3), "memory"),
        ((ctypes.string_at, 0), "crashed"),
        ((sys.exit, 3), "crashed"),
        ((int, "x"), "failed"),
    ],
)
def test_a_job_that_goes_wrong_is_unreadable_and_the_next_one_works(job, cause):
    with pytest.raises(FetchError, match=cause) as caught:
        run(*job, seconds=0.3)
    assert caught.value.failure == Failure.UNREADABLE
    assert run(abs, -1) == 1


def test_starting_and_waiting_do_not_count_against_the_cap():
    assert run(time.sleep, 0.3, seconds=0.05) is None


def test_a_job_that_hangs_without_working_is_ended_too(monkeypatch):
    monkeypatch.setattr("fetcher.sandbox.child.WALL_CLOCK_GRACE", 0.2)
    with pytest.raises(FetchError, match="too long"):
        run(time.sleep, 600, seconds=0.01)


def test_one_domain_never_holds_every_child(tmp_path):
    marks, released = [tmp_path / name for name in "abc"], tmp_path / "released"
    with ThreadPoolExecutor() as threads:
        held = [threads.submit(run, hold, mark, released, domain="slow.test") for mark in marks]
        assert eventually(lambda: any(mark.exists() for mark in marks))
        assert run(abs, -1) == 1
        assert sum(mark.exists() for mark in marks) == 1
        released.touch()
        assert all(job.result() for job in held)


def test_many_threads_each_get_their_own_answer():
    with ThreadPoolExecutor(50) as threads:
        answers = threads.map(lambda n: run(abs, -n, domain=f"{n % 7}.test"), range(500))
        assert list(answers) == list(range(500))


def test_a_child_that_died_while_idle_costs_no_job():
    pid = run(os.getpid)
    os.kill(pid, signal.SIGKILL)
    assert eventually(lambda: not is_alive(pid))
    assert run(os.getpid) != pid


def test_start_imports_modules_and_stop_ends_the_children():
    sandbox.start("colorsys")
    assert run(eval, "'colorsys' in __import__('sys').modules")
    pid = run(os.getpid)
    sandbox.stop()
    assert not is_alive(pid)


def test_a_forked_daemon_gets_children_of_its_own():
    pid = run(os.getpid)
    process = multiprocessing.get_context("fork").Process(target=exit_with_a_job, daemon=True)
    process.start()
    process.join(30)
    assert process.exitcode == 7
    assert run(os.getpid) == pid


def test_a_busy_child_dies_with_a_killed_parent(tmp_path):
    started = tmp_path / "started"
    command = [sys.executable, "-c", BUSY_PARENT, started]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        try:
            pid = int(parent.stdout.readline())
            assert eventually(started.exists, 30)
        finally:
            parent.kill()
    assert eventually(lambda: not is_alive(pid))
