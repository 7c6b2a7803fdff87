"""Log lines, as JSON or text, without keys and by default without the paths of users' links."""

import json
import logging
import re
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from backends.process import tracing

FACTS = "url chain step reason seconds host port outcome bytes_up bytes_down".split()

_KEY = re.compile(r"lc_[0-9a-f]{20,}|lct_[\w.-]{20,}")  # An API key, or a token.
_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]*@")
_PATH = re.compile(r"(\bhttps?://[^\s/?#]*)[/?#]\S*", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool, show_urls: bool) -> None:
        super().__init__()
        self._as_json = as_json
        self._show_urls = show_urls

    def format(self, record: logging.LogRecord) -> str:
        errors = list(_causes(record.exc_info[1] if record.exc_info else None))
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._message(record),
            "request_id": tracing.request_id.get() or tracing.id_behind(errors),
            **{name: getattr(record, name) for name in FACTS if hasattr(record, name)},
            "error": "\nwhich led to\n".join(map(self._described, reversed(errors))),
        }
        line = {name: self._scrubbed(value) for name, value in line.items() if value != ""}
        if self._as_json:
            return json.dumps(line, default=str)
        start = [str(line.pop(name, "")) for name in ("time", "level", "logger", "message")]
        return _CONTROLS.sub("?", " ".join([*start, *(f"{k}={v}" for k, v in line.items())]))

    def _message(self, record: logging.LogRecord) -> str:
        """The message, without the request paths that Django logs or Celery's task arguments."""
        if self._show_urls:
            return record.getMessage()
        if record.name.startswith(("django.request", "django.security")):
            return "A request failed."
        if record.name == "celery.app.trace" and isinstance(record.args, dict):
            return f"The task {record.args.get('name')} failed."
        if record.name.startswith(("celery", "kombu")):
            return record.getMessage().strip().partition("\n")[0][:200]
        return record.getMessage()

    def _described(self, error: BaseException) -> str:
        """The traceback. The error's text is left out by default: it can quote a link or a row."""
        frames = "".join(traceback.format_tb(error.__traceback__))
        name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
        is_harmless = isinstance(error, OSError) and error.errno is not None and not error.filename
        return f"{frames}{name}: {error}" if self._show_urls or is_harmless else frames + name

    def _scrubbed(self, value: Any) -> Any:
        if not isinstance(value, str) or not ("://" in value or "lc_" in value or "lct_" in value):
            return value
        value = _CREDENTIALS.sub("", _KEY.sub("lc_…", value))
        return value if self._show_urls else _PATH.sub(r"\1", value)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # Bounded, because a chain of causes can be circular.
        if error is None:
            return
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
