"""What the columns are called, by us and by Shlink, Dub, Bitly and YOURLS."""

import re

# Ours first. A heading is compared without its case, spaces and punctuation.
HEADINGS = {
    "short_url": ("Short link", "Link", "Bitlink", "source"),
    "domain": (),
    "code": ("shortCode", "keyword", "key"),
    "url": ("longUrl", "Destination URL", "target"),
    "title": (),
    "tags": (),
    "created_at": ("Date created", "created", "timestamp"),
    "expires_at": ("validUntil",),
    "pinned": (),
    "forward_query": (),
    "clicks": ("visits", "Engagements", "hits"),
    "bot_clicks": (),
    "card_title": (),
    "card_description": (),
    "card_image_url": (),
    "account": (),
    "enabled": (),
    "starts_at": ("validSince",),
    "max_visits": (),
    "visits_used": (),
    "fallback_url": ("expiredUrl", "Expiration URL"),
    "password_hash": (),
    "rules": (),
    "split": (),
    "merge_query": (),
    "last_clicked_at": (),
    "daily_clicks": (),
    "deleted_at": (),
}
OURS = list(HEADINGS)
ONLY_THEIRS = {
    "custom_links": ("Custom Link", "Custom Links"),
    "status": (),
    "password": (),
    "ios": ("iosLongUrl", "iOS URL"),
    "android": ("androidLongUrl", "Android URL"),
    "desktop": ("desktopLongUrl",),
    "geo": (),
    "test_variants": (),
}


def letters(heading: str) -> str:
    """A heading in lower case, without spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading.casefold())


_COLUMNS = {
    letters(heading): column
    for column, others in (HEADINGS | ONLY_THEIRS).items()
    for heading in (column, *others)
}


def meanings(headings: list[str]) -> list[str | None]:
    """Our column name for each heading, or None for an unknown one."""
    return [_COLUMNS.get(letters(heading)) for heading in headings]


def is_header(cells: list[str]) -> bool:
    found = set(meanings(cells))
    return "url" in found and bool(found & {"code", "short_url"})
