"""Reading settings from the environment. A wrong value stops start-up with a sentence."""

import ipaddress
import os
from collections.abc import Collection
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

YES, NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def refuse(name: str, requirement: str) -> NoReturn:
    raise ImproperlyConfigured(f"{name} {requirement}.")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str, default: str = "") -> list[str]:
    return text(name, default).replace(",", " ").split()


def flag(name: str, default: bool = False) -> bool:
    value = text(name).lower()
    if value and value not in YES + NO:
        refuse(name, f"must be true or false, not {value!r}")
    return value in YES if value else default


def number(name: str, default: int, *, least: int = 1, most: int = 10**9) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdecimal() and least <= int(value[:20]) <= most):
        refuse(name, f"must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def choice(name: str, choices: Collection[str], default: str) -> str:
    value = text(name, default).lower()
    if value not in choices:
        refuse(name, f"must be one of {', '.join(choices)}, not {value!r}")
    return value


def url(name: str, *schemes: str, default: str = "") -> str:
    """The complaint leaves the value out, because it may hold a password."""
    value = text(name, default)
    try:
        parts = urlsplit(value)
        is_sound = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if value and not is_sound:
        refuse(name, f"must be a URL that starts with {' or '.join(f'{s}://' for s in schemes)}")
    return value


def networks(name: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(word, strict=False)) for word in words(name)]
    except ValueError as error:
        refuse(name, f"must list networks such as 10.1.0.0/16: {error}")


def file(name: str) -> str | None:
    value = text(name)
    if value and not Path(value).is_file():
        refuse(name, f"names {value}, which is not a file")
    return value or None
