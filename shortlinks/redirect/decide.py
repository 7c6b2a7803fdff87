"""Decides what a visit to a short link gets. The fast path and the view both act on the result.

`decide` is pure: it reads no clock, cache or database, and counts nothing. What a rule needs to
know about the visitor belongs in `Visit`, and a new kind of response belongs in `Decision`.
"""

from typing import NamedTuple

import msgspec

from moderation.blocklist import Blocklist
from shortlinks import destinations
from shortlinks.clicks.user_agents import PREVIEWER, Agent
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.policy import NOBODY, Destination, Policy, Visitor


class Visit(msgspec.Struct, frozen=True, gc=False):
    """The facts about a request that a decision may depend on."""

    method: str
    query: bytes
    agent: Agent
    is_inspection: bool  # The path ends in "+", which asks where the link leads.
    time: float  # Unix time.
    is_prefetch: bool = False
    visitor: Visitor = NOBODY
    knows_password: bool = False


class Redirect(msgspec.Struct, frozen=True, gc=False):
    location: str
    is_click: bool
    variant: str = ""
    uses_visit: bool = False  # Send it only after `access.take_visit` has granted a visit.


class CardPage(msgspec.Struct, frozen=True, gc=False):
    """A page with the link's card. If there is no card, a crawler is redirected to `location`."""

    location: str
    is_click: bool
    destination: Destination | None = None  # Whose card it is, if not the target's.


class Withheld(msgspec.Struct, frozen=True, gc=False):
    """A page that tells nothing of the target. It asks for the password, if the link has one."""

    has_password: bool


class DeadEnd(NamedTuple):
    """An error response: its status, its problem code and the text of its page."""

    status: int
    code: str
    heading: str
    detail: str


Decision = Redirect | CardPage | Withheld | DeadEnd

ENDED = DeadEnd(410, "gone", "This link has ended", "It has expired, or has been deleted.")
REMOVED = DeadEnd(
    410, "removed", "This link was taken down", "The people who run this service have blocked it."
)
DISABLED = DeadEnd(410, "disabled", "This link is switched off", "Its owner has disabled it.")
USED_UP = DeadEnd(
    410, "used_up", "This link has ended", "It has been opened as often as it may be."
)
NOT_STARTED = DeadEnd(404, "not_started", "This link is not open yet", "Please try again later.")
# Not a page with status 200, which the browser would show when its user follows the link.
NO_PREFETCH = DeadEnd(403, "no_prefetch", "Please reload", "This link cannot be loaded in advance.")


def decide(link: CachedLink, visit: Visit, takedowns: Blocklist) -> Decision:
    """Check that the link is open, choose the destination, then choose how to present it."""
    if link.policy and link.target:
        return _decide_by_policy(link, link.policy, visit, takedowns)
    if link.has_ended(visit.time):
        return ENDED
    if link.block(visit.query, takedowns):
        return REMOVED
    location = link.location(visit.query)
    if _wants_card(visit):
        return CardPage(location, _is_click(visit))
    return Redirect(location, _is_click(visit))


def is_static(link: CachedLink) -> bool:
    """Whether every redirect of this link is the same, until an edit or a takedown.

    The fast path reuses such a redirect without calling `decide`. So this must be False for a link
    with any setting that makes `decide` depend on the visitor, the time or earlier visits.
    """
    return not link.forwards_query and link.expires_at is None and link.policy is None


def _decide_by_policy(
    link: CachedLink, policy: Policy, visit: Visit, takedowns: Blocklist
) -> Decision:
    if end := _why_closed(link, policy, visit.time):
        return _fall_back(link, policy.fallback, visit, takedowns) if policy.fallback else end
    # A card must not change from one look to the next, so it is the first variant's.
    destination = policy.choose(visit.visitor, visit.time, at_random=not _wants_card(visit))
    aimed = link.aimed_at(destination)
    if aimed.block(visit.query, takedowns):
        return REMOVED
    if policy.has_password and not visit.knows_password:
        return Withheld(has_password=True)
    if policy.is_limited and (_wants_card(visit) or not _is_click(visit)):
        # Whoever learns the target uses a visit, and these visitors must not use one.
        return NO_PREFETCH if visit.is_prefetch else Withheld(has_password=False)
    location = aimed.location(visit.query)
    if _wants_card(visit):
        return CardPage(location, _is_click(visit), destination)
    variant = destination.variant if destination else ""
    return Redirect(location, _is_click(visit), variant, policy.is_limited)


def _why_closed(link: CachedLink, policy: Policy, now: float) -> DeadEnd | None:
    if not policy.is_enabled:
        return DISABLED
    if link.has_ended(now):
        return ENDED
    if policy.is_used_up:
        return USED_UP
    return NOT_STARTED if policy.starts_at is not None and now < policy.starts_at else None


def _fall_back(
    link: CachedLink, fallback: Destination, visit: Visit, takedowns: Blocklist
) -> Decision:
    """The fallback gets no forwarded query, and a visit to it is not a click."""
    spots = link.spots_through(fallback.spot)
    if takedowns.find(spots) or destinations.block_of_short_link(link.name, takedowns):
        return REMOVED
    if visit.is_inspection:
        return CardPage(fallback.url, False, fallback)
    return Redirect(fallback.url, False)


def _wants_card(visit: Visit) -> bool:
    return not visit.knows_password and (visit.is_inspection or visit.agent is PREVIEWER)


def _is_click(visit: Visit) -> bool:
    is_opened = visit.method == "GET" and not visit.is_inspection and not visit.is_prefetch
    return is_opened or visit.knows_password
