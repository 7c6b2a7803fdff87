"""Finds a site's icon in its web app manifest."""

from msgspec.structs import replace

from fetcher import client, sandbox
from fetcher.extraction.fields import icons
from fetcher.extraction.page import Page
from fetcher.failures import FetchError
from fetcher.jobs.messages import FetchState
from fetcher.worker.redirects import NeedsNewSlot, RedirectFollower

ACCEPT = "application/manifest+json,application/json;q=0.9,*/*;q=0.1"
MAX_BYTES = 256 * 1024
MAX_SECONDS = 1.0  # The card waits for it.


def add_icons(walk: RedirectFollower, page: Page) -> None:
    """If a page names only a manifest, put the manifest's icons in its place.

    A manifest that is slow, or outside this slot, stays a candidate: the icon's fetch reads it.
    """
    if page.sources.get("icon") != icons.MANIFEST or not (page.icon and walk.covers(page.icon)):
        return
    state = FetchState(page.icon, seconds_left=min(MAX_SECONDS, walk.seconds_left))
    manifest = RedirectFollower(replace(walk.order, journey=state))
    try:
        with manifest.open(ACCEPT) as response:
            found = icons_in(manifest, response) if response.status == 200 else []
    except (FetchError, NeedsNewSlot):
        return
    icons.set_candidates(page, [*found, *page.icon_candidates[1:]] or [page.icon])
    if not found:
        page.sources["icon"] = "favicon.ico"


def is_manifest(response: client.Response) -> bool:
    return response.peek(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def icons_in(walk: RedirectFollower, response: client.Response) -> list[str]:
    """The addresses of the manifest's best icons. Raises `FetchError`."""
    body = response.read(MAX_BYTES)
    if body.cut_by:
        raise FetchError(body.cut_by)
    return sandbox.run(icons.in_manifest, body.data, walk.url, domain=walk.domain)
