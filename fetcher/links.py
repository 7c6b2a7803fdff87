"""Normalises a link to its standard form, so that all of its spellings share one card."""

import hashlib
import re
from typing import NamedTuple

from django.conf import settings

from fetcher import sites, urls
from fetcher.sites import Site, addresses
from fetcher.sites.addresses import Parts, name_of

# Only parameters that never affect the content. `ref`, `id` and `source` sometimes do.
TRACKING_PARAMETERS = frozenset(
    "_ga _gl _hsenc _hsmi dclid fbclid gad_source gbraid gclid gclsrc igsh igshid li_fat_id "
    "mc_cid mc_eid mkt_tok msclkid srsltid ttclid twclid wbraid yclid".split()
)

_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?:[-_][a-z0-9]{1,8}){0,6}\s*(?:[,;].*)?", re.I | re.A)


class Link(NamedTuple):
    url: str  # The standard form. It is what a reader clicks, so it keeps a start time.
    address: str  # The URL to request, which keeps the user's parameter order and escapes.
    language: str = ""
    # These are set only by the table of sites.
    shared_url: str = ""  # The spelling that stands for all spellings of the page.
    former_url: str = ""  # The standard form without the table, if it gave another key.
    is_scheme_guessed: bool = False  # Typed without one. It shares the https link's card.

    @property
    def card_url(self) -> str:
        """The URL under which the card is stored."""
        return self.shared_url or self.url

    @property
    def url_key(self) -> str:
        """A hash of the card's URL, shared by the link's language variants."""
        return digest(self.card_url)

    @property
    def key(self) -> str:
        """The card's key: a hash of the language and the card's URL."""
        return digest(f"{self.language} {self.card_url}" if self.language else self.card_url)

    @property
    def former(self) -> "Link | None":
        """The link as it was keyed before the table had its site's row, if that differs."""
        return Link(self.former_url, self.address, self.language) if self.former_url else None


def parse_link(text: str, language: str = "") -> Link:
    """Parse and normalise a URL as a user typed it. Raises `InvalidURL`."""
    return link_to(urls.typed_address(text), language)


def link_to(address: str, language: str = "") -> Link:
    """Normalise an address that has already been parsed."""
    if isinstance(address, urls.GuessedAddress):
        return link_to(str(address), language)._replace(is_scheme_guessed=True)
    link = general_link_to(address, language)
    site = sites.site_at(address)
    return link if site is sites.UNKNOWN else _under_rules(site, link, address.partition("#")[2])


def general_link_to(address: str, language: str = "") -> Link:
    """Normalise an address by the rules that hold for every site."""
    path, _, query = address.partition("#")[0].partition("?")
    if not query:
        return Link(_standard_path(path), path, language)
    kept = [part for part in query.split("&") if not _is_tracking(name_of(part))]
    return Link(_standard_form(path, kept), _joined(path, kept), language)


def primary_language(text: str) -> str:
    """Gives "de" for "de-AT", "de_AT" or a whole Accept-Language header that starts so."""
    if not text.strip():
        return ""
    match = _LANGUAGE.fullmatch(text)
    if match is None:
        raise ValueError("Give a language tag such as en or pt-BR.")
    return match[1].lower()


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _under_rules(site: Site, link: Link, fragment: str) -> Link:
    path, _, query = link.address.partition("?")
    kept = [it for it in query.split("&") if not addresses.is_share_parameter(site, name_of(it))]
    standard, requested = addresses.respelled(site, Parts(path, kept))
    start = f"#{fragment}" if name_of(fragment) in site.start else ""
    shared_url = _standard_form(*standard)
    return Link(
        url=_standard_form(path, kept) + start,
        address=_joined(*requested),
        language=link.language,
        shared_url=shared_url,
        former_url="" if link.url == shared_url else link.url,
    )


def _standard_form(path: str, parameters: list[str]) -> str:
    in_order = sorted(filter(None, parameters), key=name_of)  # Stable: repeats keep their order.
    return _joined(_standard_path(path), in_order)


def _standard_path(path: str) -> str:
    return _without_closing_slash(path) if settings.LINKCARD_MERGE_SLASHES else path


def _is_tracking(name: str) -> bool:
    name = name.lower()
    return name.startswith("utm_") or name in TRACKING_PARAMETERS


def _joined(path: str, parameters: list[str]) -> str:
    return f"{path}?{'&'.join(parameters)}" if any(parameters) else path


def _without_closing_slash(path: str) -> str:
    shorter = path.rstrip("/")
    return shorter if shorter.count("/") > 2 else f"{shorter}/"
