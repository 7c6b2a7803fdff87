"""Reading settings from the environment. A wrong value stops start-up with a clear error."""

import ipaddress
import os
import ssl
from collections.abc import Collection
from pathlib import Path
from typing import NoReturn
from urllib.parse import parse_qsl, urlencode, urlsplit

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
    """A URL with one of these schemes. The error omits the value, which may hold a password."""
    value = text(name, default)
    try:
        parts = urlsplit(value)
        is_valid = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if value and not is_valid:
        refuse(name, f"must be a URL that starts with {' or '.join(f'{s}://' for s in schemes)}")
    return value


def redis_url(name: str, ca_bundle: str | None) -> str:
    """A rediss:// URL gains the options that make kombu and redis-py check the certificate.

    They go in the URL, because kombu drops its other TLS options once the URL has one.
    """
    value = url(name, "redis", "rediss")
    if urlsplit(value).scheme != "rediss":
        return value
    address, _, query = value.partition("?")
    options = ({"ssl_ca_certs": ca_bundle} if ca_bundle else {}) | dict(parse_qsl(query))
    # Celery's manual writes CERT_REQUIRED, which redis-py does not take.
    check = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if check not in ("required", "optional", "none"):
        refuse(name, "must have required, optional or none as its ssl_cert_reqs")
    return f"{address}?{urlencode(options | {'ssl_cert_reqs': check})}"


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


def certificates(name: str) -> str | None:
    if path := file(name):
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        except OSError:
            refuse(name, "must be a readable file of PEM certificates")
    return path
