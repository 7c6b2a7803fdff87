"""Where a link leads. A target keeps its owner's spelling, because some sites sign theirs."""

import re
import string
from urllib.parse import quote, unquote_plus

from ada_url import URL
from django.conf import settings
from django.utils.text import get_text_list

from fetcher import urls
from fetcher.match_keys import match_key_of
from fetcher.urls import MAX_URL_LENGTH, InvalidURL
from moderation import blocklist
from moderation.blocklist import Block, Blocklist
from moderation.models import Reach
from shortlinks import hosts

_EDGES = string.whitespace + "\u00a0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_PARTS = re.compile(r"((?:https?:)?[/\\]*[^/\\?#]*)(.*)", re.IGNORECASE | re.DOTALL)


def clean(text: str) -> str:
    """Validate a target, and return it as it goes into the Location header. Raises `InvalidURL`."""
    text = text.strip(_EDGES)
    if _CONTROL.search(text):
        raise InvalidURL("The URL holds a line break or another control character.")
    if is_other_scheme := _has_listed_scheme(text):
        url, target = _parsed_app_link(text), _encoded(text)
    else:
        url = _parsed_web_link(text)
        target = _as_typed(text, url)
    if len(target) > MAX_URL_LENGTH:
        raise InvalidURL(f"Once encoded, the URL is longer than {MAX_URL_LENGTH:,} characters.")
    if not is_other_scheme and hosts.is_short_link(url):
        raise InvalidURL("The URL leads back to a short link of ours.")
    blocks = blocklist.current()
    if not blocks.is_empty and (block := blocks.find([spot(target)])):
        raise InvalidURL(f"The URL has been taken down ({block.category}).")
    return target


def is_web(target: str) -> bool:
    """Whether a target is a web page, and not such as a mailto: address. Only those have cards."""
    return target[:6].lower().startswith(("http:", "https:"))


def spot(target: str) -> str:
    """The target's match key. One that names no host has an empty key, which nothing covers."""
    url = URL(target)
    if is_web(target):
        return match_key_of(url.href)
    address = url.host and urls.resolve(f"https://{url.host}{url.pathname}", "https://invalid")
    return match_key_of(address) if address else ""


def block_of_short_link(name: hosts.Name, blocks: Blocklist | None = None) -> Block | None:
    """The takedown of a short link's own address."""
    blocks, own = blocks or blocklist.current(), [hosts.spot_of(name)]
    if not blocks.find(own):  # The usual case, which `find` answers faster than `matches`.
        return None
    # A takedown of the whole domain that hosts our short links does not apply to them.
    return next((block for block in blocks.matches(own) if block.reach != Reach.DOMAIN), None)


def with_query(target: str, query: bytes) -> str:
    """Append the visitor's raw query to the target's own, before the fragment."""
    address, mark, fragment = target.partition("#")
    joint = "?" if "?" not in address else "" if address.endswith(("?", "&")) else "&"
    return f"{address}{joint}{_encoded(query).replace('#', '%23')}{mark}{fragment}"


def with_merged_query(target: str, query: bytes) -> str:
    """Like `with_query`, but a visitor's parameter takes the place of the target's of its name."""
    address, mark, fragment = target.partition("#")
    path, _, own = address.partition("?")
    given: dict[str, list[str]] = {}
    for pair in filter(None, _encoded(query).replace("#", "%23").split("&")):
        given.setdefault(_name_in(pair), []).append(pair)
    replaced, pairs = set(given), []
    for pair in filter(None, own.split("&")):
        name = _name_in(pair)
        pairs += given.pop(name, []) if name in replaced else [pair]
    pairs += [pair for remaining in given.values() for pair in remaining]
    return f"{path}?{'&'.join(pairs)}{mark}{fragment}" if pairs else target


def _name_in(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0], "latin-1")


def _has_listed_scheme(text: str) -> bool:
    scheme, colon, _ = text.partition(":")
    return bool(colon) and scheme.lower() in settings.LINKCARD_LINK_SCHEMES


def _parsed_web_link(text: str) -> URL:
    try:
        return urls.parse_typed(text)
    except urls.UnsupportedScheme as error:
        allowed = get_text_list(["http", "https", *sorted(settings.LINKCARD_LINK_SCHEMES)], "or")
        raise InvalidURL(f"A target's scheme must be {allowed}, not {error.scheme}") from None


def _parsed_app_link(text: str) -> URL:
    if not text.partition(":")[2].strip("/ "):
        raise InvalidURL(f"Nothing follows {text}")
    try:
        return URL(_encoded(text))
    except ValueError:
        raise InvalidURL("The URL cannot be parsed: check its host and port.") from None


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
