"""A fresh Chromium for each page, which can neither resolve a name nor open a connection."""

import asyncio
import logging
import os
import re
import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from playwright.async_api import Browser, BrowserType, Error, async_playwright
from requests.structures import CaseInsensitiveDict

from fetcher.client import Deadline
from fetcher.failures import Failure, FetchError
from fetcher.headless.gateway import Gateway
from fetcher.headless.tab import Tab

logger = logging.getLogger(__name__)

CONNECTIONS = 5
START_SECONDS = 30
SNAPSHOT_SECONDS = 3

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = (
    # Whatever the gateway does not answer (WebSockets, pop-ups, prefetching, Chromium's own
    # services) is sent to a proxy that does not exist, and no name or address resolves.
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # UDP would go around a proxy. Builds differ in which of the two spellings they read.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pings",
    "--disable-gpu",
    "--disable-3d-apis",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
)
# Even without UDP, WebRTC would ask the local network for .local names.
NO_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"


async def render(
    url: str, headers: Mapping[str, str], seconds: float, may_request: Callable[[str], bool]
) -> tuple[str, bytes]:
    program = find_chromium()
    threads = ThreadPoolExecutor(CONNECTIONS, thread_name_prefix="headless")
    try:
        async with async_playwright() as playwright:  # Leaving it kills a browser that is stuck.
            browser = await _launch(playwright.chromium, program)
            try:
                return await _visit(browser, url, headers, seconds, may_request, threads)
            finally:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(browser.close(), SNAPSHOT_SECONDS)
    except TimeoutError:
        raise FetchError(Failure.TIMEOUT, "The page kept the browser busy.") from None
    except Error as error:
        raise FetchError(Failure.UNREADABLE, f"The browser failed: {error}"[:300]) from error
    finally:
        threads.shutdown(cancel_futures=True)


async def version() -> str:
    """Return Chromium's version. Launches it as for a render, to check that it can run here."""
    program = find_chromium()
    async with async_playwright() as playwright, await _launch(playwright.chromium, program) as it:
        return it.version


def find_chromium() -> str:
    for name in [settings.LINKCARD_CHROMIUM] if settings.LINKCARD_CHROMIUM else PROGRAMS:
        if path := shutil.which(name):
            return path
    raise ImproperlyConfigured("Chromium was not found. Install it, or set LINKCARD_CHROMIUM.")


async def _launch(chromium: BrowserType, program: str) -> Browser:
    async def launch(sandbox: bool) -> Browser:
        return await chromium.launch(
            executable_path=program,
            args=FLAGS,
            chromium_sandbox=sandbox,
            ignore_default_args=["--disable-popup-blocking"],
            timeout=START_SECONDS * 1000,
        )

    if os.geteuid() != 0:
        with suppress(Error):
            return await launch(sandbox=True)
    logger.warning("Chromium runs without its sandbox, which needs user namespaces and no root.")
    return await launch(sandbox=False)


async def _visit(
    browser: Browser,
    url: str,
    headers: Mapping[str, str],
    seconds: float,
    may_request: Callable[[str], bool],
    threads: Executor,
) -> tuple[str, bytes]:
    named = CaseInsensitiveDict(headers)
    language = re.match(r"[a-z]{2,3}(-[A-Z]{2})?\b", named.get("Accept-Language", ""))
    async with asyncio.timeout(START_SECONDS):
        context = await browser.new_context(
            user_agent=named.get("User-Agent"),
            locale=language[0] if language else None,
            service_workers="block",
            accept_downloads=False,
        )
        await context.add_init_script(NO_WEBRTC)
        session = await context.new_cdp_session(await context.new_page())
    deadline = Deadline(seconds)
    tab = Tab(session, Gateway(headers, deadline, may_request), threads)
    async with asyncio.timeout(seconds + SNAPSHOT_SECONDS):
        await tab.load(url, deadline)
        return await tab.snapshot()
