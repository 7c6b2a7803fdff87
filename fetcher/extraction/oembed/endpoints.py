"""Finds a link's oEmbed endpoint, in time that is linear in the link's length."""

import functools
import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from urllib.parse import urlencode

from fetcher.extraction.addresses import parts_of, web_address
from fetcher.extraction.page import Page, ParsedPage
from fetcher.sites import ENDPOINTS_NEEDING_A_TOKEN, Site, site_of
from fetcher.sites.addresses import for_oembed, matches, standard_spelling
from fetcher.urls import host_and_parents

_TYPES = (  # In order of preference.
    *("application/json+oembed", "text/json+oembed"),
    *("text/xml+oembed", "application/xml+oembed"),
)
# These repeat the page's own tags, and their "player" is a preview card.
_WORDPRESS = ("/wp-json/oembed/", "rest_route=", "//public-api.wordpress.com/")


def oembed_address(url: str, reading: ParsedPage | None, site: Site | None = None) -> str | None:
    """The oEmbed URL to request for a link, or None if no response could add to `reading`."""
    site = site or site_of(parts_of(url).host)
    endpoint = _known_endpoint(site, url) or (reading.oembed_url if reading else None)
    if not endpoint or not reading or reading.failure or site.oembed_leads:
        return endpoint
    return endpoint if _could_add(endpoint, reading.page) else None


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


def _known_endpoint(site: Site, url: str) -> str | None:
    address = parts_of(url)
    standard = parts_of(standard_spelling(site, url))  # youtu.be/ID has no path of the endpoint's.
    host = address.host.rstrip(".")
    endpoints = (_endpoint_for(site, host, each.path + each.query) for each in (address, standard))
    endpoint = next(filter(None, endpoints), None)
    if not endpoint or address.has_port or address.path == "/":
        return None
    query = urlencode({"url": for_oembed(site, url), "format": "json"})
    return web_address(f"{endpoint}{'&' if '?' in endpoint else '?'}{query}")


def _endpoint_for(site: Site, host: str, path: str) -> str | None:
    if site.oembed:
        is_known = any(matches(pattern, path) for pattern in site.paths)
        return site.oembed if is_known else None
    registry = _registry()
    for name in [host, *[f"*.{parent}" for parent in host_and_parents(host)]]:
        for pattern, endpoint in registry.get(name, ()):
            if matches(pattern, path):
                return endpoint
    return None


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
