"""Runs checks side by side, and gives up on those that hang."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from django import db

Check = Callable[[], str]  # Says what it found, or raises.

_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]*@")


class Fault(Exception):
    """The service does not work like this. The message says what to mend."""


class Risk(Exception):
    """The service works, but should not stay like this."""


class Finding(NamedTuple):
    verdict: Literal["ok", "warning", "FAULT"]
    text: str


def examine(checks: Mapping[str, Check], seconds: float) -> Iterator[tuple[str, Finding]]:
    silence = f"No answer in {seconds:g} s. Is it frozen, overloaded or behind a firewall?"
    findings = dict.fromkeys(checks, Finding("FAULT", silence))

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
    """The first line of what a library says, fit for a terminal and without passwords."""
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
