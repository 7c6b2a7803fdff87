"""Real processes for tests, on free ports, that can be killed, frozen and started again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

ROOT = Path(__file__).resolve().parents[2]
START_SECONDS = 90

_ports = iter(range(os.getpid() % 90 * 200 + 12_000, 32_000))


def free_port():
    """Below the range that outgoing connections take theirs from, so it stays free."""
    for port in _ports:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise RuntimeError("No port is free.")


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", ROOT / ".tools/bin"]
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    assert found, f"The tests need {name}. scripts/test installs it."
    return found


def is_listening(port, host="127.0.0.1"):
    with suppress(OSError), socket.create_connection((host, port), 1):
        return True
    return False


class Process:
    """A program with all that it starts. `is_ready` says when it can be used."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, *, is_ready=lambda: True, **options):
        self.command = list(map(str, command))
        self._is_ready = is_ready
        self._options = options
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._popen = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.close()

    @property
    def pid(self):
        return self._popen.pid

    @property
    def is_running(self):
        return self._popen is not None and self._popen.poll() is None

    @property
    def log(self):
        return os.pread(self._log.fileno(), 2**26, 0).decode(errors="replace")

    def start(self, *, wait=True):
        self._popen = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
            **self._options,
        )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready():
            assert self.is_running, f"{self.command} ended:\n{self.log}"
            assert time.monotonic() < deadline, f"{self.command} did not start:\n{self.log}"
            time.sleep(0.05)
        return self

    def stop(self, seconds=40):
        """Ask it to stop, and return its exit status."""
        self._popen.send_signal(self.stop_signal)
        return self._popen.wait(seconds)

    def kill(self):
        self._signal_all(signal.SIGKILL)
        self._popen.wait()

    def freeze(self):
        self._signal_all(signal.SIGSTOP)

    def thaw(self):
        self._signal_all(signal.SIGCONT)

    def close(self):
        if self.is_running:
            self.kill()

    def family(self):
        """Its id and those of its descendants."""
        found = [self.pid]
        for pid in found:
            with suppress(OSError):  # A process, or one of its threads, may end at any moment.
                for thread in list(Path(f"/proc/{pid}/task").iterdir()):
                    with suppress(OSError):
                        found += map(int, (thread / "children").read_text().split())
        return found

    def _signal_all(self, number):
        # PostgreSQL's children leave its process group.
        for pid in self.family():
            with suppress(ProcessLookupError):
                os.kill(pid, number)


class Redis(Process):
    def __init__(self, *arguments):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            self.port,
            "--save",
            "",
        ]
        super().__init__([*command, *arguments], is_ready=lambda: is_listening(self.port), cwd="/")

    def client(self):
        return redis.Redis.from_url(self.url)


class Postgres(Process):
    """`prepare` fills the data folder; by default it makes an empty cluster."""

    stop_signal = signal.SIGINT

    def __init__(self, *arguments, prepare=None):
        self.port = free_port()
        self.url = f"postgres://linkcard@127.0.0.1:{self.port}/postgres"
        self.folder = tempfile.mkdtemp(prefix="linkcard-postgres-")
        self.as_owner = {"cwd": self.folder}
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.as_owner["user"] = "nobody"
        (prepare or Postgres._make_cluster)(self)
        command = [program("postgres"), "-D", self.folder, "-p", self.port, "-h", "127.0.0.1"]
        command += ["-k", "", "-F", "-c", "max_connections=300", *arguments]
        super().__init__(command, is_ready=self._answers, **self.as_owner)

    def close(self):
        if self.is_running:
            self.thaw()
            self._popen.send_signal(signal.SIGQUIT)  # Unlike a kill, frees its shared memory.
            self._popen.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _make_cluster(self):
        command = [program("initdb"), "-D", self.folder, "-U", "linkcard", "-A", "trust"]
        command += ["--no-sync", "--encoding", "UTF8", "--locale", "C"]
        subprocess.run(command, check=True, capture_output=True, **self.as_owner)

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url, connect_timeout=2):
            return True
        return False
