"""Detects a frozen database. It accepts queries and never answers, so only a timeout shows it."""

import time

MAX_SILENCE_SECONDS = 4

_last_answer: float | None = None


def note_answer() -> None:
    """Record that the database answered. Its caller must poll at least once a second."""
    global _last_answer
    _last_answer = time.monotonic()


def is_silent() -> bool:
    """Whether the database has not answered for `MAX_SILENCE_SECONDS`."""
    return _last_answer is not None and time.monotonic() - _last_answer > MAX_SILENCE_SECONDS
