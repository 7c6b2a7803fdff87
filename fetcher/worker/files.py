"""Fetches images, and links that are not pages. Only images and PDFs are downloaded whole."""

from collections.abc import Callable
from typing import Literal

from django.conf import settings

from fetcher import client, extraction, sandbox
from fetcher.extraction.files import document_title, excerpt
from fetcher.extraction.page import ImageCandidate, Page
from fetcher.failures import Failure, FetchError, may_pass
from fetcher.jobs.messages import FetchResult, Validators
from fetcher.jobs.rendition import Rendition
from fetcher.worker.redirects import RedirectFollower

EXCERPT_BYTES = 4096
TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
RENDER_SECONDS = 5
WHOLE_STATUSES = (200, 203)  # Proxies that optimise images answer with the second.
ACCEPT_IMAGES = "image/webp,image/jpeg,image/png,image/gif,image/avif;q=0.9,*/*;q=0.5"

Purpose = Literal["card", "icon"]
Renderer = Callable[[bytes, Purpose], Rendition]

_render: Renderer


def register_renderer(render: Renderer) -> None:
    """Set the image pipeline. `imaging` calls this, so a link to an image is downloaded once."""
    global _render
    _render = render


def visit_image(walk: RedirectFollower) -> FetchResult:
    """Download and re-encode a card image or an icon. Raises `FetchError` or `NeedsNewSlot`."""
    purpose: Purpose = "icon" if walk.order.journey.step == "icon" else "card"
    with walk.open(ACCEPT_IMAGES) as response:
        if response.status not in WHOLE_STATUSES:
            return walk.refused(response.status)
        return walk.findings(rendition=_picture(walk, response, purpose), http_status=200)


def describe(
    walk: RedirectFollower,
    response: client.Response,
    media_type: str,
    validators: Validators | None,
) -> FetchResult:
    """Build the result for a link to a file, with a rendition if it is an image or a PDF."""
    page = extraction.describe_file(walk.url, media_type, response.headers)
    findings = walk.findings(page=page, http_status=response.status, validators=validators)
    if media_type.startswith("image/") or media_type == "application/pdf":
        try:
            findings.rendition = _picture(walk, response, "card")
        except FetchError as error:
            page.warn(f"The file gave no picture: {error}")
            if may_pass(error.failure, response.status):
                findings.validators = None  # Otherwise a 304 would leave the card without an image.
            else:
                page.images = []  # A second download would end the same way.
        else:
            _add_picture(page, walk.url, findings.rendition)
    elif media_type in TEXT_TYPES:
        _add_excerpt(walk, response, page)
    return findings


def _picture(walk: RedirectFollower, response: client.Response, purpose: Purpose) -> Rendition:
    announced = response.headers.get("content-length", "")[:20]
    if announced.isdecimal() and int(announced) > settings.LINKCARD_MAX_IMAGE_BYTES:
        raise FetchError(Failure.TOO_LARGE)
    body = response.read(settings.LINKCARD_MAX_IMAGE_BYTES)
    if body.cut_by:
        raise FetchError(body.cut_by)
    return sandbox.run(
        _render, body.data, purpose, domain=walk.domain, seconds=RENDER_SECONDS, pixels=True
    )


def _add_excerpt(walk: RedirectFollower, response: client.Response, page: Page) -> None:
    content_type = response.headers.get("content-type", "")
    try:
        start = response.read(EXCERPT_BYTES).data
        page.description = sandbox.run(excerpt, start, content_type, walk.url, domain=walk.domain)
    except FetchError as error:
        page.warn(f"The file gave no excerpt: {error}")
    if page.description:
        page.sources["description"] = "file"


def _add_picture(page: Page, url: str, rendition: Rendition) -> None:
    page.images = [ImageCandidate(url, "file")]
    page.sources = page.sources | {"image": "file"}
    if title := document_title(rendition.title or ""):
        page.title = title
        page.sources["title"] = "pdf:title"
