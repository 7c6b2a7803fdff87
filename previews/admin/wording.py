"""Describe a card's state and sources in plain words, for support staff."""

from typing import NamedTuple

from django.conf.locale import LANG_INFO

from fetcher.failures import Failure, describe
from moderation import blocklist
from moderation.blocklist import Block
from previews.card_data import Status
from previews.models import Card

_TRY_A_RULE = "A domain rule with another User-Agent may help. If not, override the card."

ADVICE = {
    Failure.PRIVATE_ADDRESS: "That is on purpose: only the public web is fetched.",
    Failure.DNS: "Check the link for a typing mistake.",
    Failure.TIMEOUT: "Refresh later. If it goes on, a domain rule with fewer fetches may help.",
    Failure.CONNECTION: "Refresh later.",
    Failure.TLS: "Only the site's owner can fix that.",
    Failure.BOT_WALL: _TRY_A_RULE,
    Failure.CONSENT_WALL: _TRY_A_RULE,
    Failure.LOGIN_WALL: "If the link deserves a card all the same, override it.",
    Failure.NO_METADATA: "A domain rule that opens it in a browser may help, or an override.",
    Failure.BUSY: "Refresh in a minute, or allow the site more fetches at once.",
}

FIELDS = {
    "site_name": "site name",
    "published_at": "date",
    "final_url": "redirect",
    "canonical_url": "main address",
    "availability": "stock",
    "reading_minutes": "reading time",
    "starts_at": "start",
    "ends_at": "end",
}

SOURCES = {  # By the start of a rule's name.
    "override": "Our staff's override",
    "og:": "An Open Graph tag",
    "article:": "An Open Graph tag",
    "product:": "A product tag",
    "microdata": "The page's structured data",
    "twitter:": "A Twitter tag",
    "json-ld": "The page's structured data",
    "oembed": "The site's oEmbed service",
    "html:": "The page itself",
    "favicon": "The usual place of a site's icon",
    "url": "The link's address",
    "host": "The link's address",
}


class State(NamedTuple):
    label: str
    tone: str
    reason: str = ""
    advice: str = ""


TAKEN_DOWN = State("Taken down", "bad", "Users get no card, and nothing is fetched from there.")


def state_of_block(block: Block) -> State:
    if block.list_name:
        return TAKEN_DOWN._replace(label=f"On the block list {block.list_name}")
    return TAKEN_DOWN


def state_of(card: Card) -> State:
    if block := blocklist.find(card.spots):
        return state_of_block(block)
    if card.status == Status.PENDING:
        return State("Being fetched" if card.lease else "Not fetched yet", "")
    if not card.failure:
        return State("Ready", "good")
    advice = ADVICE.get(Failure(card.failure), "")
    if card.status == Status.READY:
        return State("Last good card", "warn", failure_of(card), advice)
    return State("Could not be read", "warn", failure_of(card), advice)


def failure_of(card: Card) -> str:
    return describe(card.failure, card.http_status)


def language_of(code: str) -> str:
    """Names one of a link's cards."""
    return f"In {LANG_INFO.get(code, {}).get('name', code)}" if code else "In the usual language"


def source_in_words(rule: str) -> str:
    return next((words for start, words in SOURCES.items() if rule.startswith(start)), "The page")
