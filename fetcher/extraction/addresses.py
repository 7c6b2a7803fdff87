"""Resolves the URLs in a page. Most are already normalised, and skip the costly URL parser."""

import re
import string
from typing import NamedTuple
from urllib.parse import quote

from ada_url import URL

from fetcher.urls import STANDARD, is_ip_address, resolve

MAX_INLINE_LENGTH = 64 * 1024

_NO_BASE = "about:blank"
_INLINE_IMAGE = re.compile(r"data:image/[^,]{1,100},.", re.IGNORECASE | re.DOTALL)
_HOME = re.compile(r"/(?:(?:index|home|default)(?:\.\w+)?/?)?")


class Address(NamedTuple):
    origin: str
    host: str
    path: str
    query: str  # With its "?".

    @property
    def is_home(self) -> bool:
        return not self.query and _HOME.fullmatch(self.path) is not None

    @property
    def has_port(self) -> bool:
        return not self.origin.endswith(f"//{self.host}")


def parts_of(url: str) -> Address:
    if standard := STANDARD.fullmatch(url):
        return Address(*standard.groups(""))
    parsed = URL(url)
    return Address(parsed.origin, parsed.hostname, parsed.pathname, parsed.search)


def web_address(reference: str | None, base: str = _NO_BASE) -> str | None:
    """Resolve `reference` to an absolute http(s) URL, or None if it is not one."""
    if not reference or "\0" in reference:
        return None
    address = reference
    if reference[0] == "/" and reference[1:2] != "/" and (standard := STANDARD.fullmatch(base)):
        address = standard[1] + reference
    return address if STANDARD.fullmatch(address) else resolve(reference, base)


def inline_image(reference: str) -> str | None:
    """A data: address of an image, in printable ASCII. None if it is not one, or is too long."""
    reference = reference.strip()
    if not _INLINE_IMAGE.match(reference):
        return None
    address = "data:" + quote(reference[5:], safe=string.punctuation, errors="replace")
    return address if len(address) <= MAX_INLINE_LENGTH else None


def player_address(reference: str | None, base: str = _NO_BASE) -> str | None:
    """Resolve a player's URL. Readers' browsers load it, so it must be https and not local."""
    address = web_address(reference, base)
    if not address or not address.startswith("https:"):
        return None
    host = parts_of(address).host.rstrip(".")
    is_local = is_ip_address(host) or "." not in host or host.endswith((".localhost", ".local"))
    return None if is_local else address
