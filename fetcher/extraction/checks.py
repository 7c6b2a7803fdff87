"""Checks a page that an isolated worker sent, which may have been taken over."""

import re
from datetime import datetime

from ada_url import URL
from msgspec.structs import replace

from fetcher.extraction import layers
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_NAME, MAX_TITLE, Embed, File, Page
from fetcher.extraction.text import clean_text
from fetcher.urls import is_ip_address, resolve

_NO_BASE = "about:blank"
# Most addresses are in their standard form already, and parsing one costs twenty times this test.
_STANDARD = re.compile(
    r"https?://(?:(?!xn--)[a-z0-9-]{1,40}+\.){1,5}[a-z]{2,20}+"
    r"(?:/(?!\.|%2[eE])[\w.,:;=~%+@-]{0,200}+){1,20}+(?:\?[\w.,:;=~%+@&/-]{0,2000}+)?",
    re.ASCII,
)


def checked(page: Page) -> Page:
    """A copy in which every text is plain and every address is a web address."""
    return replace(
        page,
        title=_text(page.title, MAX_TITLE),
        description=_text(page.description, MAX_DESCRIPTION),
        site_name=_text(page.site_name),
        author=_text(page.author),
        published_at=_moment(page.published_at),
        language=_text(page.language),
        canonical_url=web_address(page.canonical_url),
        images=[
            replace(
                image, url=url, source=_text(image.source) or "", alt=_text(image.alt, MAX_TITLE)
            )
            for image in page.images
            if (url := web_address(image.url))
        ],
        icon=web_address(page.icon),
        embed=page.embed and _embed(page.embed),
        file=page.file and _file(page.file),
        feeds=[
            replace(feed, url=url, title=_text(feed.title, MAX_TITLE), type=_text(feed.type))
            for feed in page.feeds
            if (url := web_address(feed.url))
        ],
        sources={
            name: rule
            for key, value in page.sources.items()
            if (name := _text(key)) and (rule := _text(value))
        },
        warnings=[text for warning in page.warnings if (text := _text(warning, MAX_TITLE))],
        layers=layers.bounded(page.layers),
    )


def web_address(reference: str | None, base: str = _NO_BASE) -> str | None:
    if not reference or "\0" in reference:
        return None
    return reference if _STANDARD.fullmatch(reference) else resolve(reference, base)


def player_address(reference: str | None, base: str = _NO_BASE) -> str | None:
    """Readers' browsers load a player, so it must be https, and not name their own machine."""
    address = web_address(reference, base)
    if not address or not address.startswith("https:"):
        return None
    host = URL(address).hostname.rstrip(".")
    is_local = is_ip_address(host) or "." not in host or host.endswith((".localhost", ".local"))
    return None if is_local else address


def _text(text: str | None, limit: int = MAX_NAME) -> str | None:
    return clean_text(text, limit) if text else None


def _moment(text: str | None) -> str | None:
    try:
        datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return _text(text)


def _embed(embed: Embed) -> Embed | None:
    url = player_address(embed.url)
    return replace(embed, url=url) if url else None


def _file(file: File) -> File:
    return replace(file, name=_text(file.name, MAX_TITLE), content_type=_text(file.content_type))
