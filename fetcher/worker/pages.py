"""Fetches a link, which may turn out to be a page or a file."""

import math
from collections.abc import Mapping
from contextlib import suppress

from django.conf import settings
from requests.utils import parse_header_links

from fetcher import client, extraction, sandbox, sites
from fetcher.extraction import walls
from fetcher.extraction.oembed.endpoints import announced_endpoint
from fetcher.extraction.page import ParsedPage
from fetcher.failures import Failure, FetchError
from fetcher.jobs.messages import FetchResult, Validators
from fetcher.worker import files
from fetcher.worker.redirects import RedirectFollower

ACCEPT = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.8"
USUAL_PAGE_BYTES = 2 * 2**20  # A larger page gets more time in its decoder.
ERROR_PAGE_BYTES = 256 * 1024  # A block page's words can follow a long style sheet.
SNIFF_BYTES = 1024
MAX_VALIDATOR_LENGTH = 512

# Content types that servers send when they do not know, so the body has to be sniffed.
VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream", "text/plain")


def visit(walk: RedirectFollower) -> tuple[FetchResult, ParsedPage | None]:
    """Fetch and parse a link, following redirects, refreshes and plain script redirects.

    Raises `FetchError` or `NeedsNewSlot`.
    """
    while True:
        with walk.open(ACCEPT) as response:
            if not 200 <= response.status < 300 or walls.is_challenge(response.headers):
                return _unsuccessful(walk, response), None
            media_type = _media_type(response)
            if not extraction.is_page(media_type):
                return files.describe(walk, response, media_type, _validators(walk, response)), None
            body = response.read(settings.LINKCARD_MAX_PAGE_BYTES)
        headers = response.headers
        reading = read(walk, body, headers.get("content-type", ""), headers.get("refresh", ""))
        if reading.refresh_url in (None, walk.url):
            reading.oembed_url = reading.oembed_url or _endpoint_in(headers, walk.url)
            findings = findings_of(walk, reading, body.cut_by)
            if body.cut_by in (None, Failure.TOO_LARGE):  # Or a 304 would keep half a page.
                findings.validators = _validators(walk, response)
            return findings, reading
        walk.follow(reading.refresh_url or "")


def read(
    walk: RedirectFollower, body: client.Body, content_type: str, refresh_header: str = ""
) -> ParsedPage:
    """Parse the body in a decoder process."""
    site = sites.site_at(walk.url)
    arguments = (body.data, walk.url, content_type, settings.LINKCARD_PARSER, refresh_header, site)
    seconds = 2 if settings.LINKCARD_PARSER == "lexbor" else 8
    seconds *= max(1, math.ceil(len(body.data) / USUAL_PAGE_BYTES))
    return sandbox.run(
        extraction.read_page,
        *arguments,
        walk.order.with_sections,
        domain=walk.domain,
        seconds=seconds,
    )


def findings_of(
    walk: RedirectFollower, reading: ParsedPage, cut_by: Failure | None = None
) -> FetchResult:
    """Build the result for a parsed page. `cut_by` is why its body was truncated, if it was."""
    failure = reading.failure
    if cut_by:
        reading.page.warn(f"Only the start of the page was read ({cut_by.value}).")
        if failure == Failure.NO_METADATA and cut_by != Failure.TOO_LARGE:
            failure = cut_by
    return walk.findings(
        page=reading.page, failure=failure, http_status=200, is_shell=reading.is_shell
    )


def _unsuccessful(walk: RedirectFollower, response: client.Response) -> FetchResult:
    if response.status == 304 and walk.order.validators:
        return walk.findings(http_status=304)
    may_be_wall = response.status in walls.CHALLENGE_STATUSES
    body = response.read(ERROR_PAGE_BYTES).data if may_be_wall else b""
    failure = extraction.failure_of_error(response.status, response.headers, body)
    return walk.refused(response.status, failure)


def _endpoint_in(headers: Mapping[str, str], base: str) -> str | None:
    """The oEmbed endpoint that a Link header announces."""
    links = parse_header_links(headers.get("link", ""))
    return announced_endpoint(({"href": it["url"], "type": it.get("type")} for it in links), base)


def _media_type(response: client.Response) -> str:
    header = response.headers.get("content-type", "")
    start = b""
    if header.partition(";")[0].strip().lower() in VAGUE_TYPES:
        with suppress(FetchError):
            start = response.peek(SNIFF_BYTES)
    return extraction.sniff(header, start)


def _validators(walk: RedirectFollower, response: client.Response) -> Validators | None:
    etag, last_modified = (
        value
        if value.isascii() and value.isprintable() and len(value) <= MAX_VALIDATOR_LENGTH
        else ""
        for value in (response.headers.get("etag", ""), response.headers.get("last-modified", ""))
    )
    return Validators(walk.url, etag, last_modified) if etag or last_modified else None
