"""Run checks concurrently, with a timeout."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from django import db

Check = Callable[[], str]  # Returns what it found, or raises `Fault` or `Risk`.

_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]*@")


class Fault(Exception):
    """A problem that stops the service from working. The message says what to fix."""


class Risk(Exception):
    """A problem that the service works with, but that should be fixed."""


class Finding(NamedTuple):
    verdict: Literal["ok", "warning", "FAULT"]
    text: str


def examine(checks: Mapping[str, Check], seconds: float) -> Iterator[tuple[str, Finding]]:
    timed_out = f"No answer in {seconds:g} s. Is it frozen, overloaded or behind a firewall?"
    findings = dict.fromkeys(checks, Finding("FAULT", timed_out))

    def run(name: str) -> None:
        findings[name] = _finding(checks[name])

    threads = {name: threading.Thread(target=run, args=[name], daemon=True) for name in checks}
    for thread in threads.values():
        thread.start()
    deadline = time.monotonic() + seconds
    for name, thread in threads.items():
        thread.join(max(0, deadline - time.monotonic()))
        yield name, findings[name]


def cause(error: Exception) -> str:
    """The first line of an error's message, without passwords or control characters."""
    line = _CREDENTIALS.sub("", str(error).strip().partition("\n")[0])[:200].rstrip(".")
    return "".join(filter(str.isprintable, line)) or type(error).__name__


def _finding(check: Check) -> Finding:
    try:
        return Finding("ok", check())
    except Risk as risk:
        return Finding("warning", str(risk))
    except Fault as fault:
        return Finding("FAULT", str(fault))
    except Exception as error:
        return Finding("FAULT", f"{cause(error)}.")
    finally:
        db.connections.close_all()
