"""Reads what staff paste, for every box, form and command, with the finder of links in messages."""

import re
from contextlib import suppress

from fetcher import linkify, urls
from fetcher.urls import InvalidURL
from moderation import targets
from moderation.desk import coverage
from moderation.models import Reach
from moderation.targets import Target

# A host that a message would not link, such as an IP address or one under an unlisted suffix.
_UNUSUAL_LINK = re.compile(r"(?:(?:[\w-]+\.)+[a-z]{2,}|(?:\d+\.){3}\d+)(?::\d+)?(?:/\S*)?", re.I)
_WILDCARD = re.compile(r"(?:https?://)?\*\.", re.I)
_PUNCTUATION = "<>()\"'“”`.,;!?"


def links(text: str, *, uses_database: bool = True) -> list[str]:
    """The links or sites in the text, as they are written. Raises `InvalidURL` if there is none.

    One between angle brackets or backticks is taken letter for letter. So is one that is
    stored with its closing mark, unless `uses_database` is off.
    """
    text = linkify.refang(text.strip())
    whole = targets.tidy(text)
    is_bracketed = text == f"<{whole}>" and not set(whole) & {*"|<>"}  # A | starts Slack's label.
    if (is_bracketed or text == f"`{whole}`") and len(whole.split()) == 1:
        return [whole]
    found = linkify.pasted_links(text)
    if len(found) == 1 and found != [whole] and _is_meant_whole(whole, found[0], uses_database):
        return [whole]
    words = (word.strip(_PUNCTUATION) for word in text.split())
    found = found or [word for word in words if _UNUSUAL_LINK.fullmatch(word)]
    if not found and text and "://" not in text:
        raise InvalidURL("There is no link in it.")
    return [targets.tidy(each) for each in found] or [whole]  # The parser names what is wrong.


def first(text: str) -> str:
    """The first link, for a box that only looks something up."""
    return links(text)[0]


def only(text: str, *, uses_database: bool = True) -> str:
    """The one link, for whatever acts on it. Raises `InvalidURL` if there are several."""
    return _one_of(links(text, uses_database=uses_database))


def guess(text: str) -> Target:
    """The first link or site, for a search box. Raises `InvalidURL`."""
    return targets.guess(first(text))


def target_in(reach: str, text: str) -> Target:
    """Raises `InvalidURL`, also if there are several."""
    return targets.parse(reach, _one_of(written_for(reach, text)))


def targets_in(reach: str, text: str) -> list[Target]:
    """Raises `InvalidURL`."""
    return [targets.parse(reach, each) for each in written_for(reach, text)]


def written_for(reach: str, text: str) -> list[str]:
    """Like `links`, but a prefix keeps its last characters, without which it would cover more."""
    word = targets.tidy(text)
    if reach != Reach.DOMAIN and _WILDCARD.match(word):
        return [word]  # The parser refuses it, with advice.
    found = links(text)
    if reach == Reach.PREFIX and len(word.split()) == len(found) == 1 and word.startswith(found[0]):
        return [word.rstrip(",;")]
    return found


def literal(address: str) -> str:
    """Text from which `links` reads exactly this address."""
    if linkify.pasted_links(address) == [address]:
        return address
    return ("`{}`" if "|" in address else "<{}>").format(address.replace(" ", "%20"))


def _one_of(found: list[str]) -> str:
    if len(found) > 1:
        raise InvalidURL(f"There are {len(found)} links in it. Give one.")
    return found[0]


def _is_meant_whole(word: str, link: str, uses_database: bool) -> bool:
    """Whether the end of a single word belongs to its link, though a message would drop it."""
    if len(word.split()) > 1 or not word.startswith(link):
        return False
    rest = word.removeprefix(link)
    goes_on = rest.isascii() and any(map(str.isalnum, rest))  # Such as ?q={"a":1}.
    return goes_on or (uses_database and _is_stored(word) and not _is_stored(link))


def _is_stored(text: str) -> bool:
    with suppress(InvalidURL):
        return coverage.is_known(urls.parse_typed(text).href)
    return False
