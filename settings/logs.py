"""Log lines, as JSON or text, without keys and by default without the paths of users' links."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any

from backends import tracing

LEVELS = ("debug", "info", "warning", "error")
FACTS = ("url", "chain", "step", "reason", "seconds", "method", "route", "status")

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
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._message(record),
            "request_id": tracing.request_id.get(),
            **{name: getattr(record, name) for name in FACTS if hasattr(record, name)},
            "error": self.formatException(record.exc_info) if record.exc_info else "",
        }
        line = {name: self._scrubbed(value) for name, value in line.items() if value != ""}
        if self._as_json:
            return json.dumps(line, default=str)
        start = [str(line.pop(name, "")) for name in ("time", "level", "logger", "message")]
        return _CONTROLS.sub("?", " ".join([*start, *(f"{k}={v}" for k, v in line.items())]))

    def _message(self, record: logging.LogRecord) -> str:
        if record.name.startswith(("django.request", "django.security")) and not self._show_urls:
            return "A request failed."  # Django's own words hold its path.
        return record.getMessage()

    def _scrubbed(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        value = _CREDENTIALS.sub("", _KEY.sub("lc_…", value))
        return value if self._show_urls else _PATH.sub(r"\1", value)


def configuration(*, as_json: bool, level: str, show_urls: bool) -> dict[str, Any]:
    # Celery's lines about single tasks would show their results, which hold whole pages.
    quiet = ("celery.app.trace", "celery.worker.strategy", "celery.beat", "urllib3", "botocore")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"ours": {"()": Formatter, "as_json": as_json, "show_urls": show_urls}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
        "root": {"handlers": ["stderr"], "level": level.upper()},
        "loggers": {
            "django": {"handlers": [], "level": "WARNING"},
            # Refusals and outages are counted, not logged one by one.
            "django.request": {"filters": [_has_exception]},
            "_granian": {"handlers": [], "level": "WARNING", "propagate": True},
            **{name: {"level": "WARNING"} for name in quiet},
        },
    }


def _has_exception(record: logging.LogRecord) -> bool:
    return record.exc_info is not None
