"""Validates an owner's link input and applies it to an unsaved link. Raises `InvalidLink`."""

import unicodedata
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, TypedDict

from ftfy.fixes import remove_terminal_escapes

from fetcher import urls
from fetcher.extraction import clean_text
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_TITLE
from imaging import images
from imaging.models import Purpose
from moderation.models import Account
from shortlinks import codes, destinations, hosts
from shortlinks.codes import syntax
from shortlinks.editing import passwords, routing
from shortlinks.errors import InvalidLink
from shortlinks.models import TAG_SEPARATOR, ShortLink, joined_tags

MAX_TAGS = 50
MAX_TAG_LENGTH = 100
MAX_VISITS = 10**15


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
    rules: list[dict[str, Any]] | None
    split: list[dict[str, Any]] | None
    password: str | None
    password_hash: str  # In place of `password`, from `hashed` or from our own export.
    max_visits: int | None
    starts_at: datetime | None
    enabled: bool
    fallback_url: str | None
    merge_query: bool
    reuse: bool


NO_CARD = OwnCardInput(title=None, description=None, image_url=None)


def draft(account: Account, wishes: LinkInput) -> ShortLink:
    """Build an unsaved link. Its code is empty unless the input has a custom one."""
    link = ShortLink(account_id=account.pk, domain=domain_called(wishes.get("domain") or ""))
    if code := (wishes.get("code") or "").strip():
        link.code = syntax.custom_code(code, link.domain)
        refuse_lookalike(link.name)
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
    link.pinned = wishes.get("pinned", link.pinned)
    link.forward_query = wishes.get("forward_query", link.forward_query)
    link.merge_query = wishes.get("merge_query", link.merge_query)
    _amend_routing(link, wishes)
    _amend_access(link, wishes)
    if "card" in wishes:
        _amend_card(link, NO_CARD if wishes["card"] is None else wishes["card"])


def hashed(wishes: LinkInput, hash_of: Callable[[str], str] = passwords.hash_of) -> LinkInput:
    """The input with a hash in place of its password. Hashing is slow, so hold no lock over it."""
    if "password" not in wishes:
        return wishes
    rest = wishes.copy()
    password = rest.pop("password")
    rest["password_hash"] = hash_of(password) if password else ""
    return rest


def refuse_lookalike(name: hosts.Name) -> None:
    """Refuse a custom code that would take the visits of a generated one, printed in capitals."""
    domain, code = name
    lower = syntax.as_generated(code)
    if lower and codes.was_generated(lower) and ShortLink.objects.named([(domain, lower)]).exists():
        detail = f"The code {code} is taken: it is a spelling of the generated code {lower}."
        raise InvalidLink("code", detail, "code_taken", 409)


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


def _amend_routing(link: ShortLink, wishes: LinkInput) -> None:
    def checked(text: str) -> str:
        # A target that the link has already may stay, even if it has been taken down since.
        return text if text in link.targets else destinations.clean(text)

    if "rules" in wishes:
        link.rules = routing.rules_of(wishes["rules"], checked)
    if "split" in wishes:
        link.split = routing.split_of(wishes["split"], checked)
    if "fallback_url" in wishes:
        text = wishes["fallback_url"] or ""
        try:
            link.fallback_url = checked(text) if text.strip() else ""
        except urls.InvalidURL as error:
            raise InvalidLink("fallback_url", f"The fallback: {error}", "invalid_url") from None


def _amend_access(link: ShortLink, wishes: LinkInput) -> None:
    link.enabled = wishes.get("enabled", link.enabled)
    link.starts_at = wishes.get("starts_at", link.starts_at)
    link.expires_at = wishes.get("expires_at", link.expires_at)
    # Moving only the expiry is how an owner ends a link, also one that has not started.
    is_empty_span = link.starts_at and link.expires_at and link.starts_at >= link.expires_at
    if is_empty_span and "starts_at" in wishes:
        raise InvalidLink("starts_at", "The link would expire before it starts.")
    link.password_hash = hashed(wishes).get("password_hash", link.password_hash)
    link.max_visits = wishes.get("max_visits", link.max_visits)
    if link.max_visits is None:
        link.visits_used = 0
    elif not 1 <= link.max_visits <= MAX_VISITS:
        raise InvalidLink("max_visits", f"A visit limit is from 1 to {MAX_VISITS:,}.")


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
