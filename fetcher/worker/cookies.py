"""Serialises a fetch's cookies, so that they survive a move to another domain's queue."""

from collections.abc import Iterable
from http.cookiejar import CookieJar

from requests.cookies import create_cookie

from fetcher import urls
from fetcher.jobs.messages import MAX_COOKIES, Cookie

MAX_BYTES = 4096


def unpack(cookies: list[Cookie]) -> CookieJar:
    jar = CookieJar()
    for packed in cookies:
        cookie = create_cookie(
            packed.name, packed.value, domain=packed.domain, path=packed.path, secure=packed.secure
        )
        cookie.domain_specified = packed.for_subdomains
        jar.set_cookie(cookie)
    return jar


def add(jar: CookieJar, url: str, pairs: Iterable[str]) -> None:
    """Add "name=value" cookies for this URL's host alone."""
    for pair in pairs:
        name, _, value = pair.partition("=")
        cookie = create_cookie(name, value, domain=urls.host_of(url))
        cookie.domain_specified = False
        jar.set_cookie(cookie)


def pack(jar: CookieJar) -> list[Cookie]:
    cookies = [
        Cookie(c.name, c.value or "", c.domain, c.domain_specified, c.path, c.secure) for c in jar
    ]
    return [cookie for cookie in cookies if _is_well_formed(cookie)][-MAX_COOKIES:]


def _is_well_formed(cookie: Cookie) -> bool:
    text = cookie.name + cookie.value + cookie.domain + cookie.path
    return len(text) <= MAX_BYTES and text.isascii() and text.isprintable()
