"""The columns of the table of sites. Decoding a file checks it against these types."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from fetcher.failures import Failure

Host = Annotated[str, Meta(pattern=r"\A[a-z0-9-]+(?:\.[a-z0-9-]+)*(?:\.\*)?\Z")]
WebAddress = Annotated[str, Meta(pattern=r"\Ahttps?://[!-~]+\Z")]
Pair = Annotated[str, Meta(pattern=r"\A[!#$%*-:@-~]+=[!#$%*-:=@-~]*\Z")]  # name=value
Field = Literal["title", "description", "author", "image"]
# Steps such as `div`, `#id` or `.class`, each within the one before, then perhaps `@attribute`.
Selector = Annotated[str, Meta(pattern=r"\A[#.]?[\w-]+(?: [#.]?[\w-]+)*(?:@[\w-]+)?\Z")]


class Rewrite(Struct, frozen=True, forbid_unknown_fields=True):
    """A rule about addresses. `match` is a pattern for the whole of "host/path"."""

    match: str
    to: str = ""  # A template for "host/path", with the pattern's groups as \1, \2…

    def __post_init__(self) -> None:
        _check(self.match, self.to)


class Spelling(Rewrite, frozen=True):
    """Another spelling of the page at `to`."""

    keep: tuple[str, ...] | None = None  # The only parameters that choose the content.
    fetch_standard: bool = False  # Set if the spelling has free text that could choose the content.


class Wrapper(Rewrite, frozen=True):
    """A link that holds its destination: in one of `parameters`, or as `to`, a whole URL."""

    parameters: tuple[str, ...] = ()


class Site(Struct, frozen=True, forbid_unknown_fields=True):
    """What we know of a site. docs/sites.md describes each column."""

    name: str = ""
    oembed: WebAddress | None = None  # The endpoint, which replaces the registry's.
    paths: tuple[str, ...] = ("/*",)  # The paths that the endpoint supports; * is a wildcard.
    kind: Literal["video", "audio"] | None = None  # The card's kind, if the link has a player.
    player: WebAddress | None = None  # A prefix, to which the link's last path segment is added.
    wall: Failure | None = None  # Every page of the host is this wall.
    hosts: tuple[Host, ...] = ()

    # Addresses
    share: tuple[str, ...] = ()  # Parameters that only say who shared the link, or how.
    start: tuple[str, ...] = ()  # Parameters that hold a start time.
    player_start: str = ""  # How the player takes one, such as "start={seconds}".
    spellings: tuple[Spelling, ...] = ()
    wrappers: tuple[Wrapper, ...] = ()

    # Requests
    cookies: tuple[Pair, ...] = ()
    parameters: tuple[Pair, ...] = ()
    oembed_spellings: tuple[Rewrite, ...] = ()  # How the endpoint wants a link spelled.

    # Pages
    oembed_leads: bool = False  # The endpoint's values win over the page's.
    placeholders: tuple[str, ...] = ()  # Titles and slogans that say nothing of the page.
    placeholder_means: Failure = Failure.NO_METADATA
    boilerplate: tuple[str, ...] = ()  # Patterns that are cut out of titles and descriptions.
    select: dict[Field, tuple[Selector, ...]] = {}
    no_guesses: bool = False  # The page's text and pictures are mostly about other things.

    def __post_init__(self) -> None:
        for pattern in self.boilerplate:
            _check(pattern)


def _check(pattern: str, template: str = "") -> None:
    try:
        re.compile(pattern).sub(template, "")
    except (re.error, IndexError) as error:
        raise ValueError(f"The pattern {pattern!r} or its `to` is faulty: {error}") from None
