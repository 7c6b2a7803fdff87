"""Checks a page that an isolated worker sent, which may have been taken over."""

from datetime import datetime
from functools import lru_cache

from msgspec.structs import replace

from fetcher.extraction import layers
from fetcher.extraction.addresses import player_address, web_address
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_NAME, MAX_TITLE, Embed, File, Page
from fetcher.extraction.text import clean_text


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
            if (name := _term(key)) and (rule := _term(value))
        },
        warnings=[text for warning in page.warnings if (text := _text(warning, MAX_TITLE))],
        layers=layers.bounded(page.layers),
    )


def _text(text: str | None, limit: int = MAX_NAME) -> str | None:
    return clean_text(text, limit) if text else None


@lru_cache(maxsize=256)
def _term(text: str) -> str | None:
    """The names of fields and rules are few, and the same on every page."""
    return _text(text)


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
