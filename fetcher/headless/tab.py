"""One browser tab, driven over the DevTools protocol.

Playwright's own routing is not used, because it does not intercept the request after a redirect.
"""

import asyncio
import base64
import time
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from fetcher import urls
from fetcher.client import Deadline
from fetcher.failures import Failure, FetchError
from fetcher.headless.gateway import MAX_PAGE_BYTES, BrowserResponse, Gateway, Request

QUIET_SECONDS = 1.0  # A page with no requests for this long counts as loaded.

# Remove scripts and styles, which have run and could push the meta tags past the first 2 MB.
_SNAPSHOT = f"""
    document.querySelectorAll('style, script:not([type*="ld+json" i])').forEach(x => x.remove());
    [location.href, document.documentElement.outerHTML.slice(0, {MAX_PAGE_BYTES}).toWellFormed()]
"""


class Tab:
    def __init__(self, session: CDPSession, gateway: Gateway, threads: Executor) -> None:
        self._session, self._gateway, self._threads = session, gateway, threads
        self._frame = ""
        self._pending = 0
        self._last_busy = time.monotonic()
        self._failure: FetchError | None = None

    async def load(self, url: str, deadline: Deadline) -> None:
        """Navigate to `url`, and wait until the page is idle or the deadline passes."""
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline.remaining):
                await self._session.send("Page.navigate", {"url": url})
                while not (self._failure or await self._is_idle()):
                    await asyncio.sleep(0.1)
        if self._failure:
            raise self._failure

    async def snapshot(self) -> tuple[str, bytes]:
        """Return the page's current URL and HTML."""
        address, html = await self._evaluate(_SNAPSHOT)
        if not (final_url := urls.resolve(address, address)):
            failure = Failure.TIMEOUT if self._pending else Failure.UNREADABLE
            raise self._failure or FetchError(failure, "The browser was left without a page.")
        data = f"<!doctype html>{html}".encode()[:MAX_PAGE_BYTES]
        return final_url, data.decode(errors="ignore").encode()  # Drops a truncated character.

    async def _is_idle(self) -> bool:
        if self._pending or time.monotonic() - self._last_busy < QUIET_SECONDS:
            return False
        # On a busy machine the browser may just be lagging: wait for a reply, then check again.
        try:
            loaded = await self._evaluate("document.readyState === 'complete'")
        except Error:  # The page has just navigated.
            return False
        return loaded and not self._pending and time.monotonic() - self._last_busy >= QUIET_SECONDS

    async def _evaluate(self, expression: str) -> Any:
        """Evaluate JavaScript in an isolated world, where the page cannot redefine anything."""
        world = await self._session.send("Page.createIsolatedWorld", {"frameId": self._frame})
        options = {"contextId": world["executionContextId"], "returnByValue": True}
        answer = await self._session.send("Runtime.evaluate", {"expression": expression, **options})
        if "exceptionDetails" in answer:
            raise FetchError(Failure.UNREADABLE, "The page left no document to read.")
        return answer["result"]["value"]

    async def _on_request(self, event: dict[str, Any]) -> None:
        self._pending += 1
        try:
            with suppress(Error):  # The page has dropped the request, or the browser is closing.
                await self._reply(event["requestId"], await self._answer(event))
        finally:
            self._pending -= 1
            self._last_busy = time.monotonic()

    async def _answer(self, event: dict[str, Any]) -> BrowserResponse | None:
        asked, kind = event["request"], event["resourceType"]
        if kind == "Document" and event["frameId"] != self._frame:
            return None
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        request = Request(asked["url"], asked["method"], kind, headers)
        try:
            return await asyncio.wrap_future(self._threads.submit(self._gateway.answer, request))
        except FetchError as error:
            if kind == "Document":
                self._failure = error
            return None

    async def _reply(self, request_id: str, answer: BrowserResponse | None) -> None:
        if answer is None:
            reason = {"errorReason": "BlockedByClient"}
            await self._session.send("Fetch.failRequest", {"requestId": request_id, **reason})
            return
        lines = "\0".join(f"{name}: {value}" for name, value in answer.headers)
        response = {
            "responseCode": answer.status,
            "responsePhrase": "-",  # Without one, Chromium refuses a status that it does not know.
            "binaryResponseHeaders": base64.b64encode(lines.encode("latin-1")).decode(),
            "body": base64.b64encode(answer.body).decode(),
        }
        await self._session.send("Fetch.fulfillRequest", {"requestId": request_id, **response})
