"""Match keys: URLs normalised for takedowns, so that another spelling cannot evade one."""

from collections.abc import Iterable
from urllib.parse import unquote

from fetcher import links, sites, urls


def match_key_of(address: str) -> str:
    """The match key of an already parsed address: "example.org/a?b=1" for any spelling of it."""
    authority, _, rest = links.general_link_to(address).url.partition("://")[2].partition("/")
    if authority.endswith(".") or ".:" in authority:
        host = host_in(authority)
        authority = host.rstrip(".") + authority[len(host) :]
    if "%" in rest:
        rest = _unescaped(rest)
    return f"{authority}/{rest}"


def match_keys_of(*addresses: str) -> list[str]:
    """The distinct match keys of these addresses, in order."""
    return list(dict.fromkeys(map(match_key_of, addresses)))


def with_equivalents(spots: Iterable[str]) -> list[str]:
    """Each match key, and after it the one that all spellings of its page share.

    Stored keys stay as they were spelled, so both sides of a comparison go through here.
    """
    table, keys = sites.current(), []
    for spot in spots:
        keys.append(spot)
        if table.find(host_in(spot)) is not sites.UNKNOWN and (key := _shared_key(spot)) != spot:
            keys.append(key)
    return keys


def terms_of(spots: Iterable[str]) -> list[str]:
    """What an index holds of these match keys: a short hash of each, and one of its site."""
    keys = with_equivalents(spots)
    return sorted({*map(term_of, keys), *(term_of(urls.domain_of(host_in(key))) for key in keys)})


def term_of(spot_or_domain: str) -> str:
    return links.digest(spot_or_domain)[:8]


def host_in(spot: str) -> str:
    """The host of a match key, without the port."""
    authority = spot.partition("/")[0]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def _shared_key(spot: str) -> str:
    """A key's escapes have been undone, so its # is no fragment and nothing is undone again."""
    url = links.link_to(f"https://{spot}".replace("#", "\0")).card_url
    return url.removeprefix("https://").replace("\0", "#")


def _unescaped(escaped: str) -> str:
    # Latin-1 keeps all bytes distinct. NUL stays escaped because PostgreSQL cannot store it.
    return unquote(escaped, "latin-1").replace("\0", "%00")
