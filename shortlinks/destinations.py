"""Where a link leads. A target keeps its owner's spelling, because some sites sign theirs."""

import re
import string
from urllib.parse import quote

from ada_url import URL

from fetcher import urls
from fetcher.match_keys import match_key_of
from fetcher.urls import MAX_URL_LENGTH, InvalidURL
from moderation import blocklist
from shortlinks import hosts

_EDGES = string.whitespace + "\u00a0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_PARTS = re.compile(r"((?:https?:)?[/\\]*[^/\\?#]*)(.*)", re.IGNORECASE | re.DOTALL)


def clean(text: str) -> str:
    """Validate a target, and return it as it goes into the Location header. Raises `InvalidURL`."""
    text = text.strip(_EDGES)
    if _CONTROL.search(text):
        raise InvalidURL("The URL holds a line break or another control character.")
    url = urls.parse_typed(text)
    target = _as_typed(text, url)
    if len(target) > MAX_URL_LENGTH:
        raise InvalidURL(f"Once encoded, the URL is longer than {MAX_URL_LENGTH:,} characters.")
    if hosts.locate(url):
        raise InvalidURL("The URL leads back to a short link of ours.")
    blocks = blocklist.current()
    if blocks.domains and (block := blocks.find([match_key_of(url.href)])):
        raise InvalidURL(f"The URL has been taken down ({block.category}).")
    return target


def spot(target: str) -> str:
    """The target's match key."""
    return match_key_of(URL(target).href)


def with_query(target: str, query: bytes) -> str:
    """Append the visitor's raw query to the target's own, before the fragment."""
    address, mark, fragment = target.partition("#")
    joint = "?" if "?" not in address else "" if address.endswith(("?", "&")) else "&"
    return f"{address}{joint}{_encoded(query).replace('#', '%23')}{mark}{fragment}"


def _as_typed(text: str, url: URL) -> str:
    """Keep the typed spelling, but normalise an unusual origin so clients see the checked host."""
    start, rest = _PARTS.findall(text)[0]
    origin = url.origin
    default_port = ":443" if origin.startswith("https:") else ":80"
    if not (start.isascii() and start.lower() in (origin, origin + default_port)):
        start = origin
    if rest.startswith("\\"):
        rest = f"/{rest[1:]}"
    return f"{start}{_encoded(rest)}"


def _encoded(text: str | bytes) -> str:
    return quote(text, safe=string.punctuation)
