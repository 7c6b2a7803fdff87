"""The logging configuration."""

import logging
import sys
import threading
from typing import Any

from settings import environment as env

LEVELS = ("debug", "info", "warning", "error")
PACKAGES = (
    "backends dashboard events fetcher imaging linkcard moderation previews settings shortlinks"
).split()


def configuration(*, is_full_size: bool) -> dict[str, Any]:
    form = env.choice("LINKCARD_LOG_FORMAT", ("json", "text"), "json" if is_full_size else "text")
    level = env.choice("LINKCARD_LOG_LEVEL", LEVELS, "info" if is_full_size else "warning").upper()
    style = {"as_json": form == "json", "show_urls": env.flag("LINKCARD_LOG_URLS")}
    # Celery's lines about single tasks would show their results, which hold whole pages.
    quiet = ("celery.app.trace", "celery.worker.strategy", "celery.beat", "urllib3", "botocore")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"ours": {"()": "backends.process.log_format.Formatter", **style}},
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


def _has_exception(record: logging.LogRecord) -> bool:
    return record.exc_info is not None
