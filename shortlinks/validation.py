"""Validates an owner's link input and applies it to an unsaved link. Raises `InvalidLink`."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime
from typing import TypedDict

from ftfy.fixes import remove_terminal_escapes

from fetcher import urls
from fetcher.extraction import clean_text
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_TITLE
from imaging import images
from imaging.models import Purpose
from moderation.models import Account
from shortlinks import destinations, hosts
from shortlinks.codes import syntax
from shortlinks.errors import InvalidLink
from shortlinks.models import TAG_SEPARATOR, ShortLink, joined_tags

MAX_TAGS = 50
MAX_TAG_LENGTH = 100


class OwnCardInput(TypedDict, total=False):
    title: str | None
    description: str | None
    image_url: str | None


class LinkInput(TypedDict, total=False):
    url: str
    code: str | None
    domain: str | None
    title: str | None
    tags: list[str]
    expires_at: datetime | None
    pinned: bool
    forward_query: bool
    card: OwnCardInput | None


NO_CARD = OwnCardInput(title=None, description=None, image_url=None)


def draft(account: Account, wishes: LinkInput) -> ShortLink:
    """Build an unsaved link. Its code is empty unless the input has a custom one."""
    link = ShortLink(account_id=account.pk, domain=domain_called(wishes.get("domain") or ""))
    if code := (wishes.get("code") or "").strip():
        link.code = syntax.custom_code(code, link.domain)
    amend(link, wishes)
    return link


def amend(link: ShortLink, wishes: LinkInput) -> None:
    """Apply the fields that the input has, except the code and the domain. Does not save."""
    if "url" in wishes and not (link.url and wishes["url"] == link.url):
        link.url = target_of(wishes["url"])
    if "title" in wishes:
        link.title = plain(wishes["title"])
    if "tags" in wishes:
        link.tag_text = tag_text_of(wishes["tags"])
    link.expires_at = wishes.get("expires_at", link.expires_at)
    link.pinned = wishes.get("pinned", link.pinned)
    link.forward_query = wishes.get("forward_query", link.forward_query)
    if "card" in wishes:
        _amend_card(link, NO_CARD if wishes["card"] is None else wishes["card"])


def domain_called(text: str) -> str:
    domain = hosts.domain_called(text)
    if domain is None:
        raise InvalidLink("domain", "The domain is not one of this service's short hosts.")
    return domain


def target_of(text: str) -> str:
    try:
        return destinations.clean(text)
    except urls.InvalidURL as error:
        raise InvalidLink("url", str(error), "invalid_url") from None


def plain(text: str | None, limit: int = MAX_TITLE) -> str:
    """Text without terminal escapes, normalised and cut to `limit`."""
    if not text:
        return ""
    return clean_text(unicodedata.normalize("NFC", remove_terminal_escapes(text)), limit) or ""


def tag_text_of(given: Iterable[str]) -> str:
    tags = list(dict.fromkeys(filter(None, (plain(tag, MAX_TAG_LENGTH + 2) for tag in given))))
    if len(tags) > MAX_TAGS:
        raise InvalidLink("tags", f"A link has at most {MAX_TAGS} tags.")
    if any(len(tag) > MAX_TAG_LENGTH or TAG_SEPARATOR in tag for tag in tags):
        raise InvalidLink("tags", f"A tag has at most {MAX_TAG_LENGTH} characters, and no |.")
    return joined_tags(tags)


def _amend_card(link: ShortLink, card: OwnCardInput) -> None:
    link.card_title = plain(card.get("title", link.card_title))
    link.card_description = plain(card.get("description", link.card_description), MAX_DESCRIPTION)
    if "image_url" in card:
        source = _image_source(card["image_url"] or "")
        if source != link.card_image_url or link.card_image_failure:
            link.card_image_url, link.card_picture, link.card_image_failure = source, None, ""
            link.awaited_image = source and images.key_of(source, Purpose.CARD)


def _image_source(text: str) -> str:
    try:
        return urls.parse_typed(text).href.partition("#")[0] if text.strip() else ""
    except urls.InvalidURL as error:
        raise InvalidLink("card_image_url", f"The card's image: {error}", "invalid_url") from None
