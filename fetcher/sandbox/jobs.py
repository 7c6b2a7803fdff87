"""The child process's main loop: runs one job at a time, under CPU and memory limits."""

import fcntl
import importlib
import os
import pickle
import resource
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from backends.process import tuning
from fetcher.failures import FetchError

MAX_MEMORY = 1024**3  # Address space. A 40-megapixel WebP needs most of it.


def serve() -> None:
    pipe = Connection(int(sys.argv[1]))
    _apply_limits()
    tuning.reuse_large_buffers()
    with suppress(EOFError, ConnectionError):
        for module in pipe.recv():
            importlib.import_module(module)
        # Discard stderr: decoder warnings would mix with the logs, and can quote untrusted input.
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
        while True:
            pipe.send_bytes(_run_job(pipe.recv_bytes()))


def _apply_limits() -> None:
    # Both signals kill by default, even in the middle of a call into C.
    for number in (signal.SIGPROF, signal.SIGIO):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    # The kernel sends SIGIO when the parent's end of standard input closes, however it died.
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The limit is lower already, or the system has none (macOS).
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def _run_job(job: bytes) -> bytes:
    try:
        function, args, seconds = pickle.loads(job)  # Imports run before the timer starts.
        signal.setitimer(signal.ITIMER_PROF, max(seconds, 0.001))
        return pickle.dumps(("returned", function(*args)), pickle.HIGHEST_PROTOCOL)
    except FetchError as error:
        return pickle.dumps(("refused", error))
    except MemoryError:
        return pickle.dumps(("exhausted", None))
    except Exception:
        return pickle.dumps(("raised", traceback.format_exc(limit=-20)[-4000:]))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
