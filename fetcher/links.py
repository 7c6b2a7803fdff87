"""Normalises a link to its standard form, so that all of its spellings share one card."""

import hashlib
import re
from typing import NamedTuple

from django.conf import settings

from fetcher import urls

# Only parameters that never affect the content. `ref`, `id` and `source` sometimes do.
TRACKING_PARAMETERS = frozenset(
    "_ga _gl _hsenc _hsmi dclid fbclid gad_source gbraid gclid gclsrc igsh igshid li_fat_id "
    "mc_cid mc_eid mkt_tok msclkid srsltid ttclid twclid wbraid yclid".split()
)

_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?:[-_][a-z0-9]{1,8}){0,6}\s*(?:[,;].*)?", re.I | re.A)


class Link(NamedTuple):
    url: str  # The standard form.
    address: str  # The URL to request, which keeps the user's parameter order and escapes.
    language: str = ""

    @property
    def url_key(self) -> str:
        """A hash of the standard URL, shared by the link's language variants."""
        return digest(self.url)

    @property
    def key(self) -> str:
        """The card's key: a hash of the language and the standard URL."""
        return digest(f"{self.language} {self.url}" if self.language else self.url)


def parse_link(text: str, language: str = "") -> Link:
    """Parse and normalise a URL as a user typed it. Raises `InvalidURL`."""
    return link_to(urls.typed_address(text), language)


def link_to(address: str, language: str = "") -> Link:
    """Normalise an address that has already been parsed."""
    path, _, query = address.partition("#")[0].partition("?")
    standard_path = _without_closing_slash(path) if settings.LINKCARD_MERGE_SLASHES else path
    if not query:
        return Link(standard_path, path, language)
    kept = [part for part in query.split("&") if not _is_tracking(_name(part))]
    in_order = sorted(filter(None, kept), key=_name)  # Stable: repeats keep their order.
    return Link(_joined(standard_path, in_order), _joined(path, kept), language)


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


def _name(parameter: str) -> str:
    return parameter.partition("=")[0]


def _is_tracking(name: str) -> bool:
    name = name.lower()
    return name.startswith("utm_") or name in TRACKING_PARAMETERS


def _joined(path: str, parameters: list[str]) -> str:
    return f"{path}?{'&'.join(parameters)}" if any(parameters) else path


def _without_closing_slash(path: str) -> str:
    shorter = path.rstrip("/")
    return shorter if shorter.count("/") > 2 else f"{shorter}/"
