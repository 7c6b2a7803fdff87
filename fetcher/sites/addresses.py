"""Applies a site's rules to addresses that have been parsed."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from fetcher.sites.rows import Rewrite, Site

R = TypeVar("R", bound=Rewrite)

_LONGEST_PLACE = 2000  # Bounds the time that a pattern can take.
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+-]*:", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?:[/?]|$)", re.IGNORECASE)


class Parts(NamedTuple):
    """An address without its fragment."""

    base: str  # All before the query.
    parameters: list[str]  # As "name=value", still escaped.


def matches(pattern: str, text: str) -> bool:
    """Whether the text fits a pattern in which * is a wildcard. Takes linear time."""
    first, *others = pattern.split("*")
    if not others or not text.startswith(first):
        return text == pattern
    position = len(first)
    for part in others[:-1]:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text.endswith(others[-1], position)


def name_of(parameter: str) -> str:
    return parameter.partition("=")[0]


def is_share_parameter(site: Site, name: str) -> bool:
    return any(matches(pattern, name) for pattern in site.share)


def respelled(site: Site, shared: Parts) -> tuple[Parts, Parts]:
    """The page's standard spelling, and the spelling to request.

    What the first leaves out the second does too, so that it cannot change everybody's card.
    """
    parameters = [each for each in shared.parameters if each and name_of(each) not in site.start]
    found = _first_match(site.spellings, shared.base)
    if found is None:
        return Parts(shared.base, parameters), Parts(shared.base, parameters)
    spelling, match = found
    if spelling.keep is not None:
        parameters = [each for each in parameters if name_of(each) in spelling.keep]
    base, _, query = _expanded(spelling, match, shared.base).partition("?")
    standard = Parts(base, [*filter(None, query.split("&")), *parameters])
    return standard, standard if spelling.fetch_standard else Parts(shared.base, parameters)


def standard_spelling(site: Site, address: str) -> str:
    """The address in the site's own spelling, without its parameters."""
    base = address.partition("?")[0]
    found = _first_match(site.spellings, base)
    return _expanded(*found, base) if found else base


def for_oembed(site: Site, address: str) -> str:
    """The address as the site's oEmbed endpoint knows it."""
    base, mark, query = address.partition("?")
    found = _first_match(site.oembed_spellings, base)
    return _expanded(*found, base) + mark + query if found else address


def for_request(site: Site, address: str) -> str:
    """The address with the parameters that the site needs to be sent."""
    if not site.parameters:
        return address
    base, _, query = address.partition("?")
    ours = {name_of(each) for each in site.parameters}
    theirs = [each for each in query.split("&") if each and unquote(name_of(each)) not in ours]
    return f"{base}?{'&'.join([*theirs, *site.parameters])}"


def unwrapped(site: Site, address: str) -> str | None:
    """The destination that a wrapper holds. It is as untrusted as a Location header."""
    base, _, query = address.partition("?")
    found = _first_match(site.wrappers, base)
    if found is None:
        return None
    wrapper, match = found
    parameters = [each for each in query.split("&") if each]
    if wrapper.to:
        kept = "&".join(each for each in parameters if not is_share_parameter(site, name_of(each)))
        return match.expand(wrapper.to) + (f"?{kept}" if kept else "")
    values = (each.partition("=")[2] for each in parameters if name_of(each) in wrapper.parameters)
    destinations = set(filter(None, map(_destination, values)))
    # With two, the card could show one while the wrapper leads to the other.
    return destinations.pop() if len(destinations) == 1 else None


def _destination(escaped: str) -> str | None:
    value = unquote(escaped).strip()
    if _BARE_HOST.match(value):
        return f"https://{value}"
    return value if _HAS_SCHEME.match(value) else None


def _first_match(rules: Iterable[R], base: str) -> tuple[R, re.Match[str]] | None:
    place = base.partition("://")[2]
    if len(place) <= _LONGEST_PLACE:
        for rule in rules:
            if match := re.fullmatch(rule.match, place, re.ASCII):
                return rule, match
    return None


def _expanded(rule: Rewrite, match: re.Match[str], base: str) -> str:
    """The scheme stays, so that an answer over plain http never becomes an https link's card."""
    return f"{base.partition('://')[0]}://{match.expand(rule.to)}" if rule.to else base
