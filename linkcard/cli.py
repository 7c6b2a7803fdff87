"""The `linkcard` program."""

import atexit
import io
import os
import shutil
import sys
import tempfile

from django.core.exceptions import ImproperlyConfigured


def main() -> None:
    _use_utf8_output()
    arguments = sys.argv[1:]
    module = "settings.isolated" if _is_isolated(arguments) else "settings.trusted"
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", module)

    from django.conf import settings

    from linkcard.help_text import Program

    try:
        settings.INSTALLED_APPS  # noqa: B018 (Django would hide a wrong setting until later.)
    except ImproperlyConfigured as error:
        sys.exit(f"Linkcard cannot start. {error}")
    if arguments[:1] == ["serve"] and settings.LINKCARD_METRICS_PORT:
        _share_metrics_between_workers()
    if arguments in (["--version"], ["version"]):  # Django would print its own.
        print(f"Linkcard {settings.VERSION}")
    else:
        Program(["linkcard", *arguments]).execute()


def _share_metrics_between_workers() -> None:
    """Turn on prometheus-client's multiprocess mode. It reads the variable when imported."""
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="linkcard-metrics-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)


def _use_utf8_output() -> None:
    """Print UTF-8 in an ASCII locale, as under cron, where an accent in a card would crash."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding == "ascii":
        sys.stdout.reconfigure(encoding="utf-8")


def _is_isolated(arguments: list[str]) -> bool:
    if arguments[:1] == ["doctor"]:
        return "fetch" in arguments[1:] or "headless" in arguments[1:]
    if arguments[:1] == ["worker"]:
        return "fetch" in arguments[1:] and "store" not in arguments[1:]
    return arguments[:1] == ["egress_proxy"]
