"""Makes requests and follows redirects within one domain, which is what one slot covers."""

import email.utils
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from django.conf import settings

from fetcher import client, sites, urls
from fetcher.extraction import clean_text
from fetcher.failures import Failure, FetchError
from fetcher.jobs.messages import (
    MAX_RETRY_AFTER,
    FetchResult,
    FetchState,
    WorkerRequest,
)
from fetcher.sites import addresses
from fetcher.worker import cookies, robots

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
_EARLIEST_UNIX_TIME = 10**9


class NeedsNewSlot(Exception):
    """The fetch must return to the trusted side and continue under a new slot."""

    def __init__(self, journey: FetchState) -> None:
        self.journey = journey


class RedirectFollower:
    """Follows redirects within one domain, tracking the hops, cookies and remaining time."""

    def __init__(self, order: WorkerRequest, *, reserve: float = 0) -> None:
        """`reserve` seconds of the fetch's time are kept back for a later step."""
        journey = order.journey
        self.order = order
        self.visited = [*journey.passed, journey.url]
        self.domain = urls.domain_at(journey.url)
        self.retry_after = 0
        self.referer = journey.referer
        self._seconds = settings.LINKCARD_FETCH_SECONDS
        self._deadline = client.Deadline(min(journey.seconds_left, self._seconds) - reserve)
        self._reserve = reserve
        self._jar = cookies.unpack(journey.cookies)

    @property
    def url(self) -> str:
        return self.visited[-1]

    @property
    def seconds_left(self) -> float:
        return min(self._deadline.remaining + self._reserve, self._seconds)

    @contextmanager
    def open(self, accept: str) -> Iterator[client.Response]:
        """Follow redirects and yield the final response. Raises `FetchError` or `NeedsNewSlot`."""
        while True:
            site = sites.site_at(self.url)
            if destination := addresses.unwrapped(site, self.url):
                self.follow(destination)
                continue
            cookies.add(self._jar, self.url, site.cookies)
            if self.order.obey_robots:
                robots.check(self.url, self.order.user_agent, self._deadline, self._identity)
            with client.get(
                addresses.for_request(site, self.url),
                headers=self._headers(accept),
                deadline=self._deadline,
                cookies=self._jar,
                slots=self.order.slots,
            ) as response:
                if response.status not in REDIRECT_STATUSES or "location" not in response.headers:
                    self.retry_after = _retry_after(response)
                    yield response
                    return
            self.follow(response.headers["location"])

    def follow(self, location: str) -> None:
        """Move to a redirect's target. Raises `NeedsNewSlot` if it needs a new slot."""
        target = urls.resolve(location, self.url)
        if target is None:
            raise FetchError(Failure.BAD_REDIRECT, f"It redirects to {location}")
        # Allow one repeat: a site may redirect back to check a cookie that it has just set.
        is_loop = self.visited.count(target) > (1 if len(self._jar) else 0)
        if is_loop or len(self.visited) > settings.LINKCARD_MAX_REDIRECTS:
            raise FetchError(Failure.TOO_MANY_REDIRECTS)
        if not self.covers(target):
            step, jar = self.order.journey.step, cookies.pack(self._jar)
            onward = FetchState(target, step, self.visited, jar, self.seconds_left, self.referer)
            raise NeedsNewSlot(onward)
        self.visited.append(target)

    def covers(self, url: str) -> bool:
        """Whether `url` may be fetched without asking the trusted side."""
        return not self.order.report_every_hop and urls.domain_at(url) == self.domain

    def findings(self, **found: Any) -> FetchResult:
        """Build a result with the hops and the elapsed time filled in."""
        return FetchResult(visited=self.visited, seconds=self._seconds - self.seconds_left, **found)

    def failed(self, error: FetchError) -> FetchResult:
        """Build the result for a `FetchError`."""
        return self.findings(failure=error.failure, detail=clean_text(error.detail, 300) or "")

    def refused(self, status: int, failure: Failure = Failure.HTTP_ERROR) -> FetchResult:
        """Build the result for an HTTP error status."""
        detail = f"The site answered with status {status}."
        return self.findings(failure=failure, http_status=status, detail=detail)

    def _identity(self, url: str) -> dict[str, str]:
        """The headers that say who asks for `url`."""
        order = self.order
        headers = {"User-Agent": order.user_agent, "Accept-Language": order.language}
        return headers | order.signatures.get(url, {})

    def _headers(self, accept: str) -> dict[str, str]:
        order = self.order
        headers = self._identity(self.url) | {"Accept": accept, "Referer": self.referer}
        if order.validators and order.validators.url == self.url:
            headers["If-None-Match"] = order.validators.etag
            headers["If-Modified-Since"] = order.validators.last_modified
        return {name: value for name, value in headers.items() if value}


def _retry_after(response: client.Response) -> int:
    if response.status not in (429, 503):
        return 0
    headers, seconds = response.headers, 0
    with suppress(ValueError, OverflowError):
        if value := headers.get("retry-after"):
            seconds = int(value) if value.strip().isdecimal() else _seconds_until(value)
        elif response.status == 429:  # Reddit gives seconds here, and GitHub a Unix time.
            reset = float(headers.get("x-ratelimit-reset", ""))
            seconds = math.ceil(reset - time.time() if reset > _EARLIEST_UNIX_TIME else reset)
    return min(max(seconds, 0), MAX_RETRY_AFTER)


def _seconds_until(date: str) -> int:
    moment = email.utils.parsedate_to_datetime(date)
    return round((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
