"""The parent's handle on one child process."""

import logging
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, Pipe
from typing import Any

from fetcher.failures import Failure, FetchError

logger = logging.getLogger(__name__)

MAX_JOBS = 5000  # The child is then replaced, to free whatever its C libraries have leaked.
# The main limit is CPU time, which is fair on a busy machine. The wall-clock limit ends a hung job.
WALL_CLOCK_FACTOR = 10
WALL_CLOCK_GRACE = 10.0

# A fresh interpreter: a fork would copy a threaded server, and multiprocessing its main module.
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from fetcher.sandbox.jobs import serve; serve()"


class Child:
    """A decoder process, started on demand and restarted after it dies. Not thread-safe."""

    def __init__(self) -> None:
        self.modules: Sequence[str] = ()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._jobs = 0

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], seconds: float) -> Any:
        job = pickle.dumps((function, args, seconds), pickle.HIGHEST_PROTOCOL)
        outcome, value = self._exchange(job, seconds * WALL_CLOCK_FACTOR + WALL_CLOCK_GRACE)
        self._jobs += 1
        if outcome == "exhausted" or self._jobs >= MAX_JOBS:
            self.stop()
        if outcome == "returned":
            return value
        if outcome == "refused":
            raise value
        if outcome == "exhausted":
            raise FetchError(Failure.UNREADABLE, "Decoding needed too much memory.")
        logger.error("A sandboxed job raised an exception:\n%s", value)
        raise FetchError(Failure.UNREADABLE, "Decoding failed.")

    def start(self) -> Connection:
        if self._running and self._running[0].poll() is None:
            return self._running[1]
        self.stop()
        ours, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-c", _BOOT, str(theirs.fileno()), *sys.path],
                stdin=subprocess.PIPE,  # Never written to: the child dies when it closes.
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the parent, which may want to drain.
            )
        self._running, self._jobs = (process, ours), 0
        ours.send(list(self.modules))
        return ours

    def stop(self) -> int | None:
        """Kill the process, and return its exit status."""
        if not self._running:
            return None
        process = self._running[0]
        process.kill()
        self.disown()
        return process.wait()

    def disown(self) -> None:
        """Close our ends of the pipes without killing the process, as is needed after a fork."""
        if self._running:
            (process, pipe), self._running = self._running, None
            pipe.close()
            if process.stdin:
                process.stdin.close()

    def _exchange(self, job: bytes, timeout: float) -> Any:
        try:
            pipe = self.start()
            pipe.send_bytes(job)
            if pipe.poll(timeout):
                return pipe.recv()
        except (EOFError, OSError):
            if (status := self.stop()) != -signal.SIGPROF:
                raise FetchError(Failure.UNREADABLE, f"The decoder crashed ({status}).") from None
        except BaseException:
            self.stop()  # Or the next job would be given this one's answer.
            raise
        self.stop()
        raise FetchError(Failure.UNREADABLE, "Decoding took too long.")
