"""Where short links live: under /s/ on the main host, and at the root of each short host."""

import functools
from urllib.parse import quote, unquote

from ada_url import URL
from django.conf import settings

from fetcher import urls

MAIN = ""
PREFIX = "/s/"
PREFIXES = (PREFIX, PREFIX.upper())  # Posters print addresses in capitals.
LOOPBACK = {"localhost", "127.0.0.1", "0.0.0.0", "[::1]"}

Name = tuple[str, str]  # A link's domain and code.


def short_url(name: Name) -> str:
    return _before_code(name[0]) + quote(name[1])


def spot_of(name: Name) -> str:
    """The short link's own match key, built without the cost of parsing its URL."""
    return _before_code(name[0]).partition("://")[2] + name[1].encode().decode("latin-1")


def domain_serving(host_header: str) -> str:
    """The short host that a request is for, else `MAIN`."""
    host = host_header.partition(":")[0].rstrip(".").lower()
    return host if host in settings.LINKCARD_SHORT_HOSTS else MAIN


def domain_called(text: str) -> str | None:
    """The short-link domain for a typed host or URL. None if it is not ours."""
    if not text.strip():
        return MAIN
    host = hostname_in(text)
    if host in settings.LINKCARD_SHORT_HOSTS:
        return host
    return MAIN if host == hostname_in(settings.LINKCARD_PUBLIC_URL) else None


@functools.lru_cache(maxsize=256)
def hostname_in(text: str) -> str:
    try:
        return urls.parse(text if "://" in text else f"https://{text.strip()}").hostname.rstrip(".")
    except urls.InvalidURL:
        return ""


def locate(url: URL) -> tuple[str, str] | None:
    """Split one of our short URLs into its domain and its path from the code on. Else None."""
    host = url.hostname.rstrip(".")
    if host in settings.LINKCARD_SHORT_HOSTS:
        return host, unquote(url.pathname)[1:]
    main = settings.LINKCARD_PUBLIC_URL
    if host != hostname_in(main) or url.port != URL(main).port:
        return None
    path = unquote(url.pathname)
    return (MAIN, path[len(PREFIX) :]) if path.startswith(PREFIXES) else None


def is_short_link(url: URL, own_host: str = "") -> bool:
    """Whether the URL is a short link of ours, under any name that we know the main host by.

    `own_host` is one more name: the Host header of a request that has reached us.
    """
    if not unquote(url.pathname).startswith(PREFIXES):
        return locate(url) is not None
    if locate(url) or url.host == own_host.lower():
        return True
    main = URL(settings.LINKCARD_PUBLIC_URL)
    bare = main.hostname.removeprefix("www.")
    names = {bare, f"www.{bare}", *settings.ALLOWED_HOSTS, *(LOOPBACK if bare in LOOPBACK else ())}
    return url.hostname.rstrip(".") in names and url.port == main.port


def _before_code(domain: str) -> str:
    if domain == MAIN:
        return settings.LINKCARD_PUBLIC_URL + PREFIX
    return f"{settings.LINKCARD_SHORT_HOSTS.get(domain, f'https://{domain}')}/"
