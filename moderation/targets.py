"""Parses the target of a staff action (a link, a prefix or a site) from typed or pasted text."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from django.db.models import Q

from fetcher import links, sites, urls
from fetcher.match_keys import host_in, match_key_of, term_of, with_equivalents
from fetcher.urls import InvalidURL
from moderation.blocklist import Block, Blocklist
from moderation.models import Reach, Takedown

# Mail programs and chats wrap a link; security teams write hxxp://example[.]org.
_WRAPPED = re.compile(r"""<(.+)>|"(.+)"|'(.+)'|“(.+)”|`(.+)`|\((.+)\)""")
_DEFANGED = re.compile(r"\[([.:]|://)\]")
_HXXP = re.compile(r"^hxxp(?=s?://)", re.IGNORECASE)
_WILDCARD = re.compile(r"^((?:https?://)?)\*?\.", re.IGNORECASE)
_UNDECODED = re.compile(r"[\ud800-\udfff]")  # Bytes of a command line that were not UTF-8.
_SCHEME = re.compile(r"[a-z]+://", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:]+\]")

Translator = Callable[[str], str | None]

_translators: list[Translator] = []


class Target(NamedTuple):
    reach: str
    value: str  # The standard form of the URL or prefix, or the host.

    def __str__(self) -> str:
        return f"{self.value}*" if self.reach == Reach.PREFIX else self.value

    @classmethod
    def of(cls, takedown: Takedown) -> "Target":
        return cls(takedown.reach, takedown.target)

    @property
    def host(self) -> str:
        return self.value if self.reach == Reach.DOMAIN else urls.host_of(self.value)

    @property
    def hosts_of_spellings(self) -> set[str]:
        """Text that the host of any spelling of a covered link holds."""
        return {self.host, *(host.rstrip("*") for host in sites.current().find(self.host).hosts)}

    @property
    def domain(self) -> str:
        return urls.domain_of(self.host)

    @property
    def spot(self) -> str:
        """The target's match key."""
        return f"{self.value}/" if self.reach == Reach.DOMAIN else match_key_of(self.value)

    @property
    def fingerprint(self) -> str:
        """A hash that all spellings share."""
        if self.reach == Reach.DOMAIN:
            return links.digest(self.value)
        is_folder = self.reach == Reach.PREFIX and self.value.endswith("/")
        return links.digest(self.spot.removesuffix("/") + "/" if is_folder else self.spot)

    @property
    def domains(self) -> set[str]:
        """The registrable domains of its spellings."""
        return {urls.domain_of(host_in(spot)) for spot in with_equivalents([self.spot])}

    @property
    def terms(self) -> set[str]:
        """The index terms of which each covered row has one. See `match_keys.terms_of`."""
        is_link = self.reach == Reach.URL
        return set(map(term_of, with_equivalents([self.spot]) if is_link else self.domains))

    def covers(self, spots: Collection[str]) -> bool:
        return matcher([self]).find(spots) is not None

    def includes(self, other: "Target") -> bool:
        """Whether this target covers everything that `other` does."""
        widths = Reach.values
        return widths.index(other.reach) <= widths.index(self.reach) and self.covers([other.spot])


def register_translator(translator: Translator) -> None:
    """Add a function that maps one of our own URLs to the outside URL behind it, or to None."""
    _translators.append(translator)


def parse(reach: str, text: str) -> Target:
    """Raises `InvalidURL`."""
    if reach == Reach.DOMAIN:
        return Target(Reach.DOMAIN.value, _site(text))
    address = urls.parse_typed(tidy(text)).href
    if "*" in urls.host_of(address):
        raise InvalidURL("A host with * is no link. Give it as a domain, which covers subdomains.")
    if reach == Reach.PREFIX:
        return Target(Reach.PREFIX.value, re.split("[?#]", address)[0].rstrip("*"))
    return of_link(next(filter(None, (each(address) for each in _translators)), address))


def guess(text: str) -> Target:
    """A site if the text names only a host, else a link. Raises `InvalidURL`."""
    is_link = "/" in text or "?" in text
    return parse(Reach.URL, text) if is_link else Target(Reach.DOMAIN.value, parse_host(text))


def of_link(address: str) -> Target:
    """The target for one link, whose address has been validated already."""
    return Target(Reach.URL.value, links.link_to(address).url.partition("#")[0])


def parse_host(text: str) -> str:
    """The host in "Example.org", "*.example.org", "bücher.example" or a whole URL."""
    text = _WILDCARD.sub(r"\1", tidy(text))
    if not text:
        raise InvalidURL("The domain is missing.")
    if re.fullmatch(r"[0-9a-fA-F]*(:[0-9a-fA-F]*){2,7}", text):
        text = f"[{text}]"
    host = urls.parse_typed(text if _SCHEME.match(text) else f"http://{text}").hostname.rstrip(".")
    if not _HOST.fullmatch(host):
        raise InvalidURL("Give one domain, such as example.org.")
    return host


def tidy(text: str) -> str:
    """Remove the quotes or brackets around a pasted address, and undo defanging."""
    text = text.strip()
    if wrapped := _WRAPPED.fullmatch(text):
        text = next(filter(None, wrapped.groups())).strip()
    text = _HXXP.sub("http", _DEFANGED.sub(r"\1", text, count=8))
    return _UNDECODED.sub("\ufffd", text)


def matcher(targets: Iterable[Target]) -> Blocklist:
    """A blocklist that matches exactly what takedowns of these targets would."""
    return Blocklist(Block(0, target.reach, target.value, "") for target in targets)


def is_indexed(target: Target, *, thorough: bool = False) -> bool:
    """Whether `terms` finds all that the target covers. If not, `mentioning` does, by a scan.

    `thorough` also wants what was stored before the table of sites merged a site's spellings.
    """
    if thorough and sites.current().find(target.host) is not sites.UNKNOWN:
        return False
    return not (target.reach == Reach.DOMAIN and urls.has_suffix_below(target.host))


def mentioning(targets: Iterable[Target], *fields: str) -> Q:
    """A rough SQL filter by host, which narrows a scan to the rows that `matcher` could match."""
    hosts = {host for target in targets for host in target.hosts_of_spellings}
    return Q(
        *((f"{field}__icontains", host) for host in hosts for field in fields), _connector="OR"
    )


def on_host(host: str, field: str) -> Q:
    """An SQL filter for the URLs on a host or its subdomains. Narrow by the domain first."""
    pattern = rf"^https?://([^/]*\.)?{re.escape(host)}\.?(:[0-9]+)?/"
    return Q((f"{field}__regex", pattern))


def _site(text: str) -> str:
    host = parse_host(text)
    is_link = "/" in text  # A pasted link on www.example.org stands for all of example.org.
    if is_link and host == f"www.{urls.domain_of(host)}":
        host = urls.domain_of(host)
    return one_site(host)


def one_site(host: str) -> str:
    """Raises `InvalidURL` for a public suffix."""
    if urls.is_public_suffix(host):
        raise InvalidURL(f"{host} is shared by many unrelated sites. Name one: example.{host}.")
    return host
