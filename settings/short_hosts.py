"""The hosts that serve nothing but short links, from the environment."""

from ada_url import URL

from settings import environment as env

NAME = "LINKCARD_SHORT_HOSTS"


def origins(public_url: str) -> dict[str, str]:
    """Map each short host's name to the origin of its short links."""
    found = {}
    for word in env.words(NAME):
        url = _parsed(NAME, word if "://" in word else f"{public_url.split(':')[0]}://{word}")
        if url.href != f"{url.origin}/":
            env.refuse(NAME, f"must list hosts such as go.example, not {word!r}")
        if url.hostname == _parsed("LINKCARD_PUBLIC_URL", public_url).hostname:
            env.refuse(NAME, "must not hold the host of LINKCARD_PUBLIC_URL")
        found[url.hostname.rstrip(".")] = url.origin
    return found


def page(name: str) -> str:
    address = env.url(name, "http", "https")
    return address and _parsed(name, address).href


def _parsed(name: str, address: str) -> URL:
    try:
        url = URL(address)
    except ValueError:
        env.refuse(name, f"holds {address!r}, which cannot be parsed")
    if url.protocol not in ("http:", "https:"):
        env.refuse(name, f"holds {address!r}, which is neither http nor https")
    return url
