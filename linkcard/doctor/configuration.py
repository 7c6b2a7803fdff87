"""Checks for settings that are well-formed but wrong. Malformed ones stop every command."""

from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks.security.base import check_secret_key
from django.http.request import split_domain_port, validate_host

from linkcard.doctor.runner import Fault, Risk


def secret_key() -> str:
    if check_secret_key(None):
        raise Fault("SECRET_KEY is weak. Set it to the output of `openssl rand -hex 32`.")
    return "Long and varied."


def public_url() -> str:
    address = settings.LINKCARD_PUBLIC_URL
    if not settings.LINKCARD_PUBLIC_URL_IS_SET:
        if settings.LINKCARD_EMBEDDED:
            return f"{address}, where serve listens. For other machines, set LINKCARD_PUBLIC_URL."
        raise Fault("Set LINKCARD_PUBLIC_URL: image and short addresses start with it.")
    host, _ = split_domain_port(urlsplit(address).netloc)
    if not validate_host(host, settings.ALLOWED_HOSTS):
        raise Fault(f"Requests to {address} are refused. Add {host} to LINKCARD_ALLOWED_HOSTS.")
    if address.startswith("http:") and host not in ("localhost", "127.0.0.1", "[::1]"):
        raise Risk(f"Keys and passwords go to {address} unencrypted. Serve it over https.")
    return str(address)


def no_secrets() -> str:
    if given := settings.LINKCARD_STRAY_SECRETS:
        raise Fault(f"Remove {', '.join(given)} from the environment of isolated processes.")
    return "None but the broker's address."
