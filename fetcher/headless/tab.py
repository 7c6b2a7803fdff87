"""One browser tab, driven over the DevTools protocol.

Playwright's own routes will not do: they let the request after a redirect go by unseen.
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
from fetcher.headless.gateway import MAX_PAGE_BYTES, Answer, Gateway, Request

QUIET_SECONDS = 1.0  # A page that has asked for nothing for so long is taken as finished.

# Scripts and styles have done their work, and could crowd the tags out of the first 2 MB.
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
        """Returns when the page has come to rest, or at the deadline."""
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline.remaining):
                await self._session.send("Page.navigate", {"url": url})
                while not (self._failure or await self._is_at_rest()):
                    await asyncio.sleep(0.1)
        if self._failure:
            raise self._failure

    async def snapshot(self) -> tuple[str, bytes]:
        address, html = await self._evaluate(_SNAPSHOT)
        if not (final_url := urls.resolve(address, address)):
            failure = Failure.TIMEOUT if self._pending else Failure.UNREADABLE
            raise self._failure or FetchError(failure, "The browser was left without a page.")
        data = f"<!doctype html>{html}".encode()[:MAX_PAGE_BYTES]
        return final_url, data.decode(errors="ignore").encode()  # Less a character cut in two.

    async def _is_at_rest(self) -> bool:
        if self._pending or time.monotonic() - self._last_busy < QUIET_SECONDS:
            return False
        # On a busy machine the browser may only be behind: let it catch up, and look again.
        try:
            loaded = await self._evaluate("document.readyState === 'complete'")
        except Error:  # The page has just moved on.
            return False
        return loaded and not self._pending and time.monotonic() - self._last_busy >= QUIET_SECONDS

    async def _evaluate(self, expression: str) -> Any:
        """In a world of our own, where the page cannot have redefined anything."""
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

    async def _answer(self, event: dict[str, Any]) -> Answer | None:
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

    async def _reply(self, request_id: str, answer: Answer | None) -> None:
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
