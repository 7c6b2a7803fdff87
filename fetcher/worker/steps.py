"""Runs a fetch in the worker: the page first, then oEmbed or a browser where they help."""

from django.conf import settings
from msgspec.structs import replace

from fetcher import client, extraction, headless, sandbox, sites, urls
from fetcher.extraction.page import ParsedPage
from fetcher.failures import Failure, FetchError
from fetcher.jobs.messages import (
    REDIRECTS_BOUND,
    FetchResult,
    FetchState,
    WorkerRequest,
    WorkerResponse,
)
from fetcher.worker import files, manifests, pages
from fetcher.worker.redirects import NeedsNewSlot, RedirectFollower

ACCEPT_OEMBED = "application/json,text/xml;q=0.9,*/*;q=0.1"
MAX_OEMBED_BYTES = 256 * 1024
OEMBED_RESERVE_SECONDS = 1.5  # A provider's slow page must leave time to ask its endpoint.
RENDER_SECONDS = 10

# Our own policy refused the fetch, so oEmbed is not tried as a fallback.
OWN_REFUSALS = (Failure.PRIVATE_ADDRESS, Failure.BLOCKED_PORT, Failure.ROBOTS)
# These walls are often reached by a redirect from the page that they hide.
DETOURS = (Failure.LOGIN_WALL, Failure.CONSENT_WALL)


def carry_out(order: WorkerRequest) -> WorkerResponse:
    """Run the step that the request asks for, and return the worker's response."""
    try:
        match order.journey.step, order.so_far:
            case "oembed", FetchResult() as so_far:
                return _oembed(order, so_far)
            case "render", FetchResult() as so_far:
                return _render(order, so_far)
            case "image" | "icon", _:
                return _image(order)
            case _:
                return _page(order)
    except NeedsNewSlot as handover:
        return WorkerResponse(findings=order.so_far, onward=handover.journey)


def _image(order: WorkerRequest) -> WorkerResponse:
    walk = RedirectFollower(order)
    try:
        findings = files.visit_image(walk)
    except FetchError as error:
        findings = walk.failed(error)
    return WorkerResponse(findings=findings, retry_after=walk.retry_after)


def _page(order: WorkerRequest) -> WorkerResponse:
    journey = order.journey
    has_provider = _oembed_address(journey.url, None) is not None
    reserve = min(OEMBED_RESERVE_SECONDS, journey.seconds_left / 2) if has_provider else 0
    walk = RedirectFollower(order, reserve=reserve)
    try:
        findings, reading = pages.visit(walk)
    except FetchError as error:
        findings, reading = walk.failed(error), None

    if findings.page and not findings.failure:
        manifests.add_icons(walk, findings.page)
    onward = _next_step(walk, findings, reading)
    if onward:  # A 304 for the page would not show that the next step's data is unchanged.
        findings.validators = None
    if onward and onward.step == "oembed" and walk.covers(onward.url):
        return carry_out(replace(order, journey=onward, so_far=findings))
    return WorkerResponse(findings=findings, onward=onward, retry_after=walk.retry_after)


def _next_step(
    walk: RedirectFollower, findings: FetchResult, reading: ParsedPage | None
) -> FetchState | None:
    if walk.seconds_left > 0 and (endpoint := _oembed_endpoint(findings, reading)):
        if walk.retry_after and urls.domain_at(endpoint) == walk.domain:
            return None  # The site asked for a pause, and the card must not wait for its end.
        return FetchState(endpoint, "oembed", seconds_left=walk.seconds_left)
    if reading and reading.is_shell and walk.order.may_render:
        return FetchState(walk.url, "render", passed=walk.visited[:-1])
    return None


def _oembed_endpoint(findings: FetchResult, reading: ParsedPage | None) -> str | None:
    if findings.failure in OWN_REFUSALS or not (reading or findings.failure):
        return None
    return _oembed_address(_oembed_subject(findings), reading)


def _oembed_address(url: str, reading: ParsedPage | None) -> str | None:
    return extraction.oembed_address(url, reading, sites.site_at(url))


def _oembed_subject(findings: FetchResult) -> str:
    """The URL to ask oEmbed about: the final one or, on failure, the last hop with a provider."""
    *earlier, final = findings.visited
    if findings.failure is None:
        return final
    hops = earlier if findings.failure in DETOURS else findings.visited
    return next((hop for hop in reversed(hops) if _oembed_address(hop, None)), final)


def _oembed(order: WorkerRequest, so_far: FetchResult) -> WorkerResponse:
    walk = RedirectFollower(
        replace(order, obey_robots=False)
    )  # oEmbed endpoints are meant for programs.
    try:
        with walk.open(ACCEPT_OEMBED) as response:
            if response.status != 200:
                raise FetchError(Failure.HTTP_ERROR, f"It answered with status {response.status}.")
            body = response.read(MAX_OEMBED_BYTES)
        findings = _with_oembed(walk, so_far, body)
    except FetchError as error:
        findings = _with_warning(so_far, f"The oEmbed endpoint failed: {error}")
    return WorkerResponse(findings=findings, retry_after=walk.retry_after)


def _with_oembed(walk: RedirectFollower, so_far: FetchResult, body: client.Body) -> FetchResult:
    page, failure = so_far.page, so_far.failure
    before = ParsedPage(page=page, failure=failure, is_shell=so_far.is_shell) if page else None
    subject, visited = _oembed_subject(so_far), so_far.visited
    arguments = (
        before,
        body.data,
        subject,
        walk.url,
        settings.LINKCARD_PARSER,
        sites.site_at(subject),
    )
    after = sandbox.run(extraction.with_oembed, *arguments, domain=walk.domain)
    if after is None or after.failure:
        return replace(so_far, page=after.page if after else None)
    if subject != visited[-1]:  # Make the page the final URL, not the wall.
        visited = [*visited[-REDIRECTS_BOUND:], subject]
    return FetchResult(visited=visited, page=after.page, seconds=so_far.seconds)


def _render(order: WorkerRequest, so_far: FetchResult) -> WorkerResponse:
    walk = RedirectFollower(order)
    headers = {"User-Agent": order.user_agent}
    if order.language:
        headers["Accept-Language"] = order.language
    may_request = order.exclusions.allow if order.exclusions else None
    try:
        url, html = headless.render_page(
            walk.url, headers=headers, seconds=RENDER_SECONDS, may_request=may_request
        )
        if url.partition("#")[0] != walk.url:
            walk.follow(url)
        reading = pages.read(walk, client.Body(html, None), "text/html; charset=utf-8")
    except NeedsNewSlot as handover:  # A script navigated away: fetch the new URL as a page.
        return WorkerResponse(findings=so_far, onward=replace(handover.journey, step="page"))
    except FetchError as error:
        return WorkerResponse(findings=_with_warning(so_far, f"The browser failed: {error}"))
    return WorkerResponse(findings=so_far if reading.failure else pages.findings_of(walk, reading))


def _with_warning(findings: FetchResult, warning: str) -> FetchResult:
    if findings.page:
        findings.page.warn(warning)
    return findings
