"""Messages between trusted processes and isolated workers. Decoding enforces the size limits."""

from typing import Annotated, Literal

from django.conf import settings
from msgspec import Meta, Struct, field

from fetcher.extraction.page import IconSource, Page
from fetcher.failures import Failure
from fetcher.jobs.hashed_blocklist import HashedBlocklist
from fetcher.jobs.rendition import Rendition

# The most that LINKCARD_FETCH_SECONDS and LINKCARD_MAX_REDIRECTS may be.
SECONDS_BOUND = 30
REDIRECTS_BOUND = 20
MAX_COOKIES = 30
MAX_RETRY_AFTER = 900

# Percent-encoding can make an address twelve times as long as it was typed.
Address = Annotated[str, Meta(max_length=100_000, pattern=r"^https?://[!-~]+\Z")]
Addresses = Annotated[list[Address], Meta(max_length=REDIRECTS_BOUND + 1)]
HeaderValue = Annotated[str, Meta(max_length=4096, pattern=r"^[ -~]*\Z")]
Token = Annotated[str, Meta(max_length=255, pattern=r"^[!-~]*\Z")]

Step = Literal["page", "oembed", "render", "image", "icon"]


class Cookie(Struct, array_like=True):
    name: HeaderValue
    value: HeaderValue
    domain: HeaderValue
    for_subdomains: bool
    path: HeaderValue
    secure: bool


class FetchState(Struct, omit_defaults=True):
    """A fetch's state: its next URL and step, earlier hops, cookies and remaining time."""

    url: Address
    step: Step = "page"
    passed: Addresses = []
    cookies: Annotated[list[Cookie], Meta(max_length=MAX_COOKIES)] = []
    seconds_left: Annotated[float, Meta(ge=0, le=SECONDS_BOUND)] = field(
        default_factory=lambda: settings.LINKCARD_FETCH_SECONDS
    )
    referer: HeaderValue = ""  # For an image: the origin of the page that shows it.
    inline: IconSource = ""  # A data: address, which is decoded in place of fetching `url`.


class Validators(Struct, omit_defaults=True):
    """The cache validators for a conditional request to `url`."""

    url: Address
    etag: HeaderValue = ""
    last_modified: HeaderValue = ""


class FetchResult(Struct, kw_only=True, omit_defaults=True):
    """The result of a fetch."""

    visited: Annotated[Addresses, Meta(min_length=1)]
    failure: Failure | None = None
    detail: Annotated[str, Meta(max_length=300)] = ""
    http_status: Annotated[int, Meta(ge=0, le=999)] = 0
    page: Page | None = None
    rendition: Rendition | None = None  # For an image fetch, or a link to an image.
    validators: Validators | None = None
    seconds: Annotated[float, Meta(ge=0, le=3600)] = 0
    is_shell: bool = False  # The page's text is only an application's, so oEmbed may replace it.


class WorkerRequest(Struct, kw_only=True, omit_defaults=True):
    """The request to an isolated worker. It holds all that the worker knows about the fetch."""

    journey: FetchState
    user_agent: str
    language: str = ""
    validators: Validators | None = None
    so_far: FetchResult | None = None  # The page that an oEmbed or render step improves.
    obey_robots: bool = False
    report_every_hop: bool = False  # For signing, and for takedowns or rules within the domain.
    may_render: bool = False
    with_sections: bool = False
    exclusions: HashedBlocklist | None = None  # For rendering, which cannot report each request.
    signatures: dict[str, dict[str, str]] = {}  # By URL, the headers that sign its request.
    account: Token = ""  # Whose share of the decoders it uses.
    slots: int = 1  # The domain's. The worker keeps no more connections to it.


class WorkerResponse(Struct, kw_only=True, omit_defaults=True):
    """A worker's response. If both are set, `findings` is the fallback should `onward` not run."""

    findings: FetchResult | None = None
    onward: FetchState | None = None
    retry_after: Annotated[int, Meta(ge=0, le=MAX_RETRY_AFTER)] = 0
    withheld: bool = False  # A takedown stopped the fetch at `onward`.


class FetchId(Struct, array_like=True):
    """A fetch's id, which ties the worker's response to its row and its slot."""

    key: Token
    lease: Token
    queue: Token
    request_id: Token = ""
    account: Token = ""
