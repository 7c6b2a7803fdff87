"""The moment at which a link starts its video or recording. It is the reader's, not the card's."""

import re
from urllib.parse import unquote

from fetcher.sites.addresses import name_of
from fetcher.sites.rows import Site

_UNITS = re.compile(r"(?:(\d{1,3})h)?(?:(\d{1,5})m)?(?:(\d{1,7})(?:\.\d+)?s?)?", re.ASCII)
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d)", re.ASCII)


def seconds_of(site: Site, address: str) -> int:
    """The start time in an address's query or fragment: 90, 1m30s or 1:30. 0 if it has none."""
    value = unquote(_parameter_of(site, address).partition("=")[2])
    match = _UNITS.fullmatch(value) or _CLOCK.fullmatch(value)
    hours, minutes, seconds = map(int, match.groups("0")) if match else (0, 0, 0)
    return hours * 3600 + minutes * 60 + seconds


def with_start_of(site: Site, address: str, other: str) -> str:
    """`other`, with the start time just as `address` writes it."""
    return with_parameter(other, _parameter_of(site, address).lstrip("?&"))


def with_parameter(address: str, parameter: str) -> str:
    """The address with "name=value" in place of that name's value, or with a "#fragment"."""
    if parameter.startswith("#"):
        return address + parameter
    base, _, query = address.partition("?")
    others = [each for each in query.split("&") if each and name_of(each) != name_of(parameter)]
    return f"{base}?{'&'.join([*others, parameter])}"


def _parameter_of(site: Site, address: str) -> str:
    """The start time's "name=value", after the mark that sets it off."""
    parameters: list[str] = re.findall("[?&#][^?&#]*", address)
    return next((each for each in parameters if name_of(each[1:]) in site.start), "")
