"""Decides what a visit to a short link gets. The fast path and the view both act on the result.

`decide` is pure: it reads no clock, cache or database, and counts nothing. What a rule needs to
know about the visitor belongs in `Visit`, and a new kind of response belongs in `Decision`.
"""

from typing import NamedTuple

import msgspec

from moderation.blocklist import Blocklist
from shortlinks.clicks.user_agents import PREVIEWER, Agent
from shortlinks.redirect.cached_link import CachedLink


class Visit(msgspec.Struct, frozen=True, gc=False):
    """The facts about a request that a decision may depend on."""

    method: str
    query: bytes
    agent: Agent
    is_inspection: bool  # The path ends in "+", which asks where the link leads.
    time: float  # Unix time.


class Redirect(msgspec.Struct, frozen=True, gc=False):
    location: str
    is_click: bool


class CardPage(msgspec.Struct, frozen=True, gc=False):
    """A page with the link's card. If there is no card, a crawler is redirected to `location`."""

    location: str
    is_click: bool


class DeadEnd(NamedTuple):
    """An error response: its status, its problem code and the text of its page."""

    status: int
    code: str
    heading: str
    detail: str


Decision = Redirect | CardPage | DeadEnd

ENDED = DeadEnd(410, "gone", "This link has ended", "It has expired, or has been deleted.")
REMOVED = DeadEnd(
    410, "removed", "This link was taken down", "The people who run this service have blocked it."
)


def decide(link: CachedLink, visit: Visit, takedowns: Blocklist) -> Decision:
    """Check that the link is open, choose the destination, then choose how to present it."""
    if link.has_ended(visit.time):
        return ENDED
    if link.block(visit.query, takedowns):
        return REMOVED
    location = link.location(visit.query)
    if visit.is_inspection:
        return CardPage(location, False)
    is_click = visit.method == "GET"
    if visit.agent is PREVIEWER:
        return CardPage(location, is_click)
    return Redirect(location, is_click)


def is_static(link: CachedLink) -> bool:
    """Whether every redirect of this link is the same, until an edit or a takedown.

    The fast path reuses such a redirect without calling `decide`. So this must be False for a link
    with any setting that makes `decide` depend on the visitor, the time or earlier visits.
    """
    return not link.forwards_query and link.expires_at is None
