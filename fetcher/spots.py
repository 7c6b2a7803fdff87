"""Addresses as takedowns see them: without all that a spelling can vary to slip past one."""

from urllib.parse import unquote

from fetcher import links


def spot_of(address: str) -> str:
    """Gives "example.org/a?b=1" for any spelling of it. `address` has been parsed before."""
    authority, _, rest = links.link_to(address).url.partition("://")[2].partition("/")
    if authority.endswith(".") or ".:" in authority:
        host = host_in(authority)
        authority = host.rstrip(".") + authority[len(host) :]
    if "%" in rest:
        rest = _plainly(rest)
    return f"{authority}/{rest}"


def spots_of(*addresses: str) -> list[str]:
    return list(dict.fromkeys(map(spot_of, addresses)))


def host_in(spot: str) -> str:
    authority = spot.partition("/")[0]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def _plainly(escaped: str) -> str:
    # Latin-1 keeps every byte apart; NUL stays escaped because PostgreSQL cannot store it.
    return unquote(escaped, "latin-1").replace("\0", "%00")
