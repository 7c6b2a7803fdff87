"""Reads the facts of a visit from a request. A plain link pays only for those that it needs."""

import functools
import random
import re
import time
from collections.abc import Mapping

from shortlinks.clicks import buffer, devices
from shortlinks.clicks.user_agents import Agent
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.decide import Visit
from shortlinks.redirect.policy import NOBODY, Visitor

Headers = Mapping[bytes, bytes]  # With names in lower case.

PURPOSE_HEADERS = (b"sec-purpose", b"purpose", b"x-purpose", b"x-moz")
MAX_LANGUAGES_LENGTH = 200

_IN_ADVANCE = re.compile(rb"prefetch|prerender|preview", re.IGNORECASE)
_LANGUAGE = re.compile(r"\s*([a-z][a-z0-9_-]*)\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?")


def read(
    link: CachedLink, method: str, query: bytes, headers: Headers, agent: Agent, is_inspection: bool
) -> Visit:
    visitor = _visitor(headers) if link.policy else NOBODY
    return Visit(method, query, agent, is_inspection, time.time(), is_prefetch(headers), visitor)


def is_prefetch(headers: Headers) -> bool:
    """Whether a browser says that it loads the link before anybody has followed it."""
    if headers.keys().isdisjoint(PURPOSE_HEADERS):
        return False
    return any(_IN_ADVANCE.search(headers.get(name, b"")) for name in PURPOSE_HEADERS)


@functools.lru_cache(maxsize=2048)
def preferred_language(header: bytes) -> str:
    """The language that Accept-Language ranks highest, or ""."""
    found = map(_LANGUAGE.fullmatch, header.decode("latin-1").lower().split(","))
    ranked = [(match[1], float(match[2] or 1)) for match in found if match]
    language, quality = max(ranked, key=lambda each: each[1], default=("", 0))
    return language.replace("_", "-") if quality else ""


def _visitor(headers: Headers) -> Visitor:
    return Visitor(
        buffer.country_in(headers),
        devices.families(headers.get(b"user-agent", b""))[0],
        preferred_language(headers.get(b"accept-language", b"")[:MAX_LANGUAGES_LENGTH]),
        random.random(),
    )
