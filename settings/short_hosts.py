"""Short links' hosts and the schemes of their targets, from the environment."""

import re

from ada_url import URL

from settings import environment as env

NAME = "LINKCARD_SHORT_HOSTS"
HARMLESS_SCHEMES = ("mailto", "tel", "sms", "geo")
# These run in the page that links to them, or read the visitor's own files.
UNSAFE_SCHEMES = ("javascript", "vbscript", "data", "blob", "file", "filesystem", "view-source")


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


def schemes(name: str) -> frozenset[str]:
    """The schemes that a target may have besides http and https."""
    added = {word.lower().rstrip(":/") for word in env.words(name)} - {"http", "https"}
    for scheme in added:
        if scheme in UNSAFE_SCHEMES or not re.fullmatch(r"[a-z][a-z0-9+.-]*", scheme):
            env.refuse(name, f"must list harmless schemes such as spotify, not {scheme!r}")
    return frozenset({*HARMLESS_SCHEMES, *added})


def _parsed(name: str, address: str) -> URL:
    try:
        url = URL(address)
    except ValueError:
        env.refuse(name, f"holds {address!r}, which cannot be parsed")
    if url.protocol not in ("http:", "https:"):
        env.refuse(name, f"holds {address!r}, which is neither http nor https")
    return url
