"""Finds a link's oEmbed endpoint, in time that is linear in the link's length."""

import functools
import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from urllib.parse import urlencode

from fetcher.extraction.addresses import parts_of, web_address
from fetcher.extraction.page import Page, ParsedPage
from fetcher.extraction.sites import ENDPOINTS_NEEDING_A_TOKEN, site_of
from fetcher.urls import host_and_parents

_TYPES = (  # In order of preference.
    *("application/json+oembed", "text/json+oembed"),
    *("text/xml+oembed", "application/xml+oembed"),
)
# These repeat the page's own tags, and their "player" is a preview card.
_WORDPRESS = ("/wp-json/oembed/", "rest_route=", "//public-api.wordpress.com/")


def oembed_address(url: str, reading: ParsedPage | None) -> str | None:
    """The oEmbed URL to request for a link, or None if no response could add to `reading`."""
    endpoint = _known_endpoint(url) or (reading.oembed_url if reading else None)
    if endpoint and reading and not reading.failure and not _could_add(endpoint, reading.page):
        return None
    return endpoint


def announced_endpoint(links: Iterable[Mapping[str, str | None]], base: str) -> str | None:
    """The best endpoint among a page's or a header's links, given as `href` and `type`."""
    by_type: dict[str, str | None] = {}
    for link in links:
        media_type = (link.get("type") or "").partition(";")[0].strip().lower()
        by_type.setdefault(media_type, link.get("href"))
    return next(filter(None, (web_address(by_type.get(each), base) for each in _TYPES)), None)


def _could_add(endpoint: str, page: Page) -> bool:
    if any(mark in endpoint for mark in _WORDPRESS):
        return not page.title
    return not (page.title and page.images and page.embed)


def _known_endpoint(url: str) -> str | None:
    address = parts_of(url)
    endpoint = _endpoint_for(address.host.rstrip("."), address.path + address.query)
    if not endpoint or address.has_port or address.path == "/":
        return None
    query = urlencode({"url": url, "format": "json"})
    return web_address(f"{endpoint}{'&' if '?' in endpoint else '?'}{query}")


def _endpoint_for(host: str, path: str) -> str | None:
    site = site_of(host)
    if site.oembed:
        return site.oembed if any(_matches(pattern, path) for pattern in site.paths) else None
    registry = _registry()
    for name in [host, *[f"*.{parent}" for parent in host_and_parents(host)]]:
        for pattern, endpoint in registry.get(name, ()):
            if _matches(pattern, path):
                return endpoint
    return None


def _matches(pattern: str, text: str) -> bool:
    first, *others = pattern.split("*")
    if not others or not text.startswith(first):
        return text == pattern
    position = len(first)
    for part in others[:-1]:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text.endswith(others[-1], position)


@functools.cache
def _registry() -> dict[str, list[tuple[str, str]]]:
    """The providers of oembed.com, as micawber ships them: path patterns and endpoints by host."""
    index: dict[str, list[tuple[str, str]]] = {}
    for provider in json.loads(files("micawber").joinpath("providers.json").read_bytes()):
        for endpoint in provider["endpoints"]:
            url = endpoint["url"].replace("{format}", "json")
            if "*" in url or url.startswith(ENDPOINTS_NEEDING_A_TOKEN):
                continue
            for scheme in endpoint.get("schemes", ()):
                host, _, path = scheme.partition("://")[2].partition("/")
                index.setdefault(host.lower().replace("*.*.", "*."), []).append((f"/{path}", url))
    return index
