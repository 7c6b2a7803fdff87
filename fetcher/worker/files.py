"""Fetches images, and links that are not pages. Only images and PDFs are downloaded whole."""

from collections.abc import Callable
from typing import Literal

from django.conf import settings

from fetcher import client, extraction, sandbox, urls
from fetcher.extraction.fields import icons
from fetcher.extraction.files import document_title, excerpt
from fetcher.extraction.page import ImageCandidate, Page
from fetcher.failures import Failure, FetchError, may_pass
from fetcher.jobs.messages import FetchResult, Validators
from fetcher.jobs.rendition import Rendition
from fetcher.worker import manifests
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
    journey = walk.order.journey
    if journey.inline:
        return walk.findings(rendition=_inline_icon(walk, journey.inline), http_status=200)
    purpose: Purpose = "icon" if journey.step == "icon" else "card"
    while True:
        with walk.open(ACCEPT_IMAGES) as response:
            if response.status == 403 and _is_referred_from_elsewhere(walk):
                walk.referer = ""  # Hosts that refuse other sites' pages often allow no page.
            elif response.status not in WHOLE_STATUSES:
                return walk.refused(response.status)
            elif purpose == "icon" and manifests.is_manifest(response):
                _follow_manifest(walk, response)
            else:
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
    if body.cut_by and not _is_nearly_whole_jpeg(body, announced):
        raise FetchError(body.cut_by)
    return _rendered(walk, body.data, purpose)


def _rendered(walk: RedirectFollower, data: bytes, purpose: Purpose) -> Rendition:
    return sandbox.run(
        _render, data, purpose, domain=walk.domain, seconds=RENDER_SECONDS, pixels=True
    )


def _is_nearly_whole_jpeg(body: client.Body, announced: str) -> bool:
    """Whether the site hung up so late that the rest would add only the picture's last rows."""
    is_cut_jpeg = body.cut_by == Failure.CONNECTION and body.data.startswith(b"\xff\xd8\xff")
    return is_cut_jpeg and announced.isdecimal() and len(body.data) >= 0.95 * int(announced)


def _inline_icon(walk: RedirectFollower, source: str) -> Rendition:
    try:
        data = icons.inline_bytes(source)
    except ValueError:
        raise FetchError(Failure.UNREADABLE, "The data: address is not valid Base64.") from None
    return _rendered(walk, data, "icon")


def _follow_manifest(walk: RedirectFollower, response: client.Response) -> None:
    """Move on to a manifest's best icon, as if by a redirect."""
    if not (found := manifests.icons_in(walk, response)):
        raise FetchError(Failure.UNREADABLE, "The manifest names no icon.")
    walk.follow(found[0])


def _is_referred_from_elsewhere(walk: RedirectFollower) -> bool:
    return bool(walk.referer) and urls.domain_at(walk.referer) != walk.domain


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
