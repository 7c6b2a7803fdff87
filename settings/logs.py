"""Log lines, as JSON or text, without keys and by default without the paths of users' links."""

import json
import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from backends.process import tracing
from settings import environment as env

LEVELS = ("debug", "info", "warning", "error")
PACKAGES = "backends dashboard fetcher imaging moderation previews settings shortlinks".split()
FACTS = "url chain step reason seconds host port outcome bytes_up bytes_down".split()

_KEY = re.compile(r"\blc_[0-9a-f]{20,}")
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
        if not isinstance(value, str) or not ("://" in value or "lc_" in value):
            return value
        value = _CREDENTIALS.sub("", _KEY.sub("lc_…", value))
        return value if self._show_urls else _PATH.sub(r"\1", value)


def configuration(*, is_full_size: bool) -> dict[str, Any]:
    form = env.choice("LINKCARD_LOG_FORMAT", ("json", "text"), "json" if is_full_size else "text")
    level = env.choice("LINKCARD_LOG_LEVEL", LEVELS, "info" if is_full_size else "warning").upper()
    style = {"as_json": form == "json", "show_urls": env.flag("LINKCARD_LOG_URLS")}
    # Celery's lines about single tasks would show their results, which hold whole pages.
    quiet = ("celery.app.trace", "celery.worker.strategy", "celery.beat", "urllib3", "botocore")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"ours": {"()": Formatter, **style}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
        # Libraries' debug lines show whole messages and requests.
        "root": {"handlers": ["stderr"], "level": "INFO" if level == "DEBUG" else level},
        "loggers": {
            "django": {"handlers": [], "level": "WARNING"},
            # Refusals and outages are counted, not logged one by one.
            "django.request": {"filters": [_has_exception]},
            "_granian": {"handlers": [], "level": "WARNING", "propagate": True},
            **{name: {"level": "WARNING"} for name in quiet},
            **{name: {"level": level} for name in PACKAGES},
        },
    }


def capture_strays() -> None:
    """Log warnings and uncaught exceptions, which Python would write to standard error."""

    def log(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            logging.getLogger(__name__).error("An error was not caught.", exc_info=error)

    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, frames: log(error)
    sys.unraisablehook = lambda uncaught: log(uncaught.exc_value)
    threading.excepthook = lambda uncaught: log(uncaught.exc_value)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # Bounded, because a chain of causes can be circular.
        if error is None:
            return
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _has_exception(record: logging.LogRecord) -> bool:
    return record.exc_info is not None
