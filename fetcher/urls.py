"""Web addresses, parsed as browsers parse them."""

import functools
import re
from pathlib import Path

from ada_url import URL
from publicsuffixlist import PSLFILE, PublicSuffixList

from backends.errors import InvalidInput

MAX_URL_LENGTH = 8192
MAX_HOST_LENGTH = 253

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
# "example.org:8080/a" only looks as if it had a scheme; "tel:5550100" does have one.
_HOST_AND_PORT = re.compile(r"(?!tel:|sms:|javascript:)[^/:?#]+:\d+(?:[/?#\\]|$)", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?://)?[^/:?#]++(?!:)")
_TRIMMED_CHARACTERS = (
    "".join(map(chr, range(0x21))) + "\u00a0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
)
# The parser's output is regular, and this is cheaper than asking it for each part.
_PARSED = re.compile(r"https?://(?P<user>[^/@]*@)?(?P<host>\[[^]]*]|[^:/]*)")
_IPV4 = re.compile(r"[\d.]+")
# Matches URLs that the parser would return unchanged. Most are, and skipping the parser saves a
# fifth of the cost of a cache hit.
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_NAME = r"(?:(?!xn--)[a-z0-9-]{1,40}+\.){1,5}[a-z]{2,20}+"
STANDARD = re.compile(  # Its groups are the origin, the host, the path and the query.
    rf"(https?://({_NAME}|(?:{_OCTET}\.){{3}}{_OCTET})(?::[1-9]\d{{3}}|:[1-5]\d{{4}})?)"
    r"((?:/(?!\.|%2[eE])[\w.,:;=~%+@-]{0,200}+){1,20}+)(\?[\w.,:;=~%+@&/-]{1,2000}+)?",
    re.ASCII,
)


class InvalidURL(InvalidInput):
    """The text is no address that we fetch. The message names the cause."""

    code = "invalid_url"


class UnsupportedScheme(InvalidURL):
    def __init__(self, scheme: str) -> None:
        super().__init__(f"Only http and https URLs are supported, not {scheme}")
        self.scheme = scheme


class GuessedAddress(str):
    """An https address that was typed without a scheme or a port, so it may mean http."""


def parse(text: str, base: str | None = None) -> URL:
    """Parse an http(s) address, which is absolute or relative to `base`."""
    try:
        url = URL(text, base)
    except ValueError:
        raise InvalidURL("The URL cannot be parsed: check its host and port.") from None
    parts = _PARSED.match(url.href)
    if parts is None:
        raise UnsupportedScheme(url.protocol[:32])
    if parts["user"]:
        raise InvalidURL("The URL must not hold a user name or password.")
    host = parts["host"]
    if len(host) > MAX_HOST_LENGTH:
        raise InvalidURL(f"The URL's host is longer than {MAX_HOST_LENGTH} characters.")
    if host.startswith(".") or ".." in host:
        raise InvalidURL("The URL's host has a dot too many.")
    return url


def parse_typed(text: str) -> URL:
    """Parse what a person would type into an address bar, where the scheme is optional."""
    text = text.strip(_TRIMMED_CHARACTERS)
    if not text:
        raise InvalidURL("The URL is missing.")
    if len(text) > MAX_URL_LENGTH:
        raise InvalidURL(f"The URL is longer than {MAX_URL_LENGTH:,} characters.")
    if _SCHEME.match(text) and not _HOST_AND_PORT.match(text):
        return parse(text)
    if text.startswith("/") and not text.startswith("//"):
        raise InvalidURL("The URL has no host.")
    return _with_likely_scheme(text.removeprefix("//"))


def typed_address(text: str) -> str:
    """Like `parse_typed(text).href`, with a fast path for URLs that are already normalised.

    Gives a `GuessedAddress` if https is only a guess, which `links.link_to` takes note of.
    """
    if is_standard(text):
        return text
    address = parse_typed(text).href
    is_guessed = address.startswith("https:") and _BARE_HOST.match(text.strip(_TRIMMED_CHARACTERS))
    return GuessedAddress(address) if is_guessed else address


def over_http(address: str) -> str:
    """The same https address, which has no port, under http."""
    return f"http:{address.removeprefix('https:')}"


def is_standard(text: str) -> bool:
    """Whether `text` is a fetchable URL in its parsed form. Can give false negatives."""
    return STANDARD.fullmatch(text) is not None


def resolve(reference: str, base: str) -> str | None:
    """The absolute address that a page or header refers to, or None if we would not fetch it."""
    reference = reference.strip(_TRIMMED_CHARACTERS)
    if not reference or len(reference) > MAX_URL_LENGTH:
        return None
    try:
        address = parse(reference, base).href.partition("#")[0]
    except InvalidURL:
        return None
    return address if len(address) <= MAX_URL_LENGTH else None


def host_of(address: str) -> str:
    """The host of an address that has been parsed before, without a closing dot."""
    parts = _PARSED.match(address)
    return parts["host"].rstrip(".") if parts else ""


def is_ip_address(host: str) -> bool:
    """Whether a parsed host is an IP address. The parser has normalised other spellings."""
    return host.startswith("[") or _IPV4.fullmatch(host) is not None


def domain_of(host: str) -> str:
    """The registrable domain of a parsed host. An IP address is its own domain."""
    host = host.rstrip(".")
    if is_ip_address(host):
        return host
    domain: str | None = _public_suffixes().privatesuffix(host)
    return domain or host


def domain_at(address: str) -> str:
    """The registrable domain of an address that has been parsed before."""
    return domain_of(host_of(address))


def is_public_suffix(host: str) -> bool:
    """Whether the host is a suffix such as org, co.uk or github.io. An intranet name is not."""
    return public_suffix_of(host) == host


def public_suffix_of(host: str) -> str | None:
    """The listed suffix that the host is under, or None for a name such as `notes.txt`."""
    suffix: str | None = _public_suffixes().publicsuffix(host, accept_unknown=False)
    return suffix


def has_suffix_below(host: str) -> bool:
    """Whether some subdomains are registrable domains of their own, as under amazonaws.com."""
    return host in _parents_of_suffixes()


def host_and_parents(host: str) -> list[str]:
    """The host and its parent domains: a.b.org, b.org, org."""
    if is_ip_address(host):
        return [host]
    names = [host]
    while host := host.partition(".")[2]:
        names.append(host)
    return names


def _with_likely_scheme(text: str) -> URL:
    url = parse(f"https://{text}")
    is_local = is_ip_address(url.hostname) or url.hostname == "localhost"
    if not (is_local or url.port or "." in url.hostname):
        raise InvalidURL("The URL needs a scheme or a full host name, such as example.org.")
    # Browsers try https first, but not on addresses and ports that seldom speak it.
    plain = parse(f"http://{text}")
    if plain.port in ("443", "8443") or not (is_local or url.port):
        return url
    return plain


@functools.cache
def _parents_of_suffixes() -> frozenset[str]:
    lines = Path(PSLFILE).read_text(encoding="utf-8").splitlines()
    rules = (line for line in lines if line and not line.startswith("//"))
    return frozenset(parent for rule in rules for parent in host_and_parents(rule)[1:])


@functools.cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()
