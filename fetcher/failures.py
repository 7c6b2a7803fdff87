"""The reasons why a fetch can fail."""

from enum import StrEnum
from typing import Self


class Failure(StrEnum):  # Values are public: add, never rename.
    """Not a `TextChoices`, whose import would load the ORM into every decoder process."""

    label: str

    PRIVATE_ADDRESS = "private_address", "The address is not public"
    BLOCKED_PORT = "blocked_port", "The link uses a port that we do not fetch from"
    DNS = "dns", "The site's name could not be found"
    CONNECTION = "connection", "The site could not be reached"
    TLS = "tls", "The site's certificate or encryption is faulty"
    TIMEOUT = "timeout", "The site did not answer in time"
    TOO_MANY_REDIRECTS = "too_many_redirects", "The link redirects too often, or in a circle"
    BAD_REDIRECT = "bad_redirect", "The link redirects to something that is not a web address"
    HTTP_ERROR = "http_error", "The site answered with an error"
    BOT_WALL = "bot_wall", "The site turns robots away"
    LOGIN_WALL = "login_wall", "The page needs a sign-in"
    CONSENT_WALL = "consent_wall", "The site asks for consent before it shows the page"
    NO_METADATA = "no_metadata", "The page says nothing about itself"
    UNREADABLE = "unreadable", "The content is broken or too complex to read"
    TOO_LARGE = "too_large", "The file is too large"
    ROBOTS = "robots", "The site's robots.txt forbids the fetch"
    BUSY = "busy", "Too many links of this site are waiting"

    def __new__(cls, value: str, label: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.label = value, label
        return member

    @classmethod
    def choices(cls) -> list[tuple[str, str]]:
        return [(member.value, member.label) for member in cls]


def may_pass(failure: str, http_status: int) -> bool:
    """Whether the failure is transient, so that a later retry may succeed."""
    if failure == Failure.HTTP_ERROR:
        return http_status in (408, 425, 429) or http_status >= 500
    return failure in (Failure.DNS, Failure.CONNECTION, Failure.TIMEOUT, Failure.BUSY)


def describe(failure: str, http_status: int | None = None) -> str:
    """The failure as a sentence, with the site's status if that was an error."""
    status = f" ({http_status})" if http_status and http_status >= 400 else ""
    return f"{Failure(failure).label}{status}."


# Starts the detail of a fetch whose connection was refused, or not accepted in time.
NOT_LISTENING = "Nothing accepted the connection."


class FetchError(Exception):
    """A fetch ended without a result. `detail` is for staff, and may hold outside text."""

    def __init__(self, failure: Failure, detail: str = "") -> None:
        super().__init__(failure, detail)
        self.failure = failure
        self.detail = detail

    def __str__(self) -> str:
        return self.detail or self.failure.label
