"""The fetch gate: every fetch is queued here, with domain rules and takedowns applied."""

from typing import NamedTuple
from urllib.parse import quote

from django.conf import settings
from prometheus_client import Counter

from backends import current, shares
from backends.counters import Limit
from backends.db.leases import LeasedRow
from backends.process import tracing
from backends.queues import BacklogFull, Priority, QueueFull
from fetcher import urls
from fetcher.failures import Failure
from fetcher.jobs import dispatch
from fetcher.jobs.messages import (
    FetchId,
    FetchResult,
    FetchState,
    Validators,
    WorkerRequest,
    WorkerResponse,
)
from fetcher.match_keys import match_keys_of
from moderation import blocklist, rules

HEADLESS_QUEUE = current.HEADLESS_QUEUE
BROWSER_RESERVE = 0.2  # The part of the browser's budget that no one account can use up.

REFUSALS = Counter("linkcard_queue_refusals", "Fetches that found no room", ["bound"])
REFUSAL_DETAILS = {
    "site": "Too many of the account's links to this site are waiting.",
    "memory": "The queue of waiting fetches is full.",
    "browser": "The headless browser has rendered as many pages as it may in a minute.",
}


class FetchRequest(NamedTuple):
    """What a card or an image asks to have fetched, before domain rules are applied."""

    chain: dispatch.Chain
    journey: FetchState
    priority: Priority
    language: str = ""
    validators: Validators | None = None
    so_far: FetchResult | None = None
    with_sections: bool = False


def send(row: LeasedRow, errand: FetchRequest) -> FetchResult | None:
    """Queue the fetch under the row's lease. If there is no room, return the result to save."""
    host = urls.host_of(errand.journey.url)
    domain, policy = urls.domain_of(host), rules.policy_for(host)
    is_render = errand.journey.step == "render"
    account = quote(shares.claimant.get().owner, safe=":%")[:255]  # As a message's `Token`.
    if is_render and not policy.headless:
        return errand.so_far or _busy(errand.journey)
    if is_render and not _take_browser_budget(row.lease, account):
        return _refused(errand, "browser")
    order = WorkerRequest(
        journey=errand.journey,
        user_agent=policy.user_agent,
        language=errand.language or settings.LINKCARD_ACCEPT_LANGUAGE,
        validators=errand.validators,
        so_far=errand.so_far,
        with_sections=errand.with_sections,
        obey_robots=policy.obey_robots,
        report_every_hop=blocklist.current().affects(domain) or rules.differ_within(domain),
        may_render=policy.headless,
        exclusions=blocklist.current().exclusions if is_render else None,
        account=account,
        slots=policy.concurrency,
    )
    ticket = FetchId(row.key, row.lease, domain, tracing.request_id.get(), account)
    celery_queue = HEADLESS_QUEUE if is_render else policy.celery_queue
    queued = dispatch.QueuedFetch(errand.chain, ticket, order, celery_queue)
    try:
        dispatch.submit(queued, priority=errand.priority, slots=policy.concurrency)
    except BacklogFull:
        return _refused(errand, "memory")
    except QueueFull:
        return _refused(errand, "site")
    return None


def is_taken_down(order: WorkerRequest) -> bool:
    """Whether a takedown covers the URL to be fetched, or a redirect that led to it."""
    journey = order.journey
    earlier = order.so_far.visited if order.so_far else []
    return blocklist.find(match_keys_of(*earlier, *journey.passed, journey.url)) is not None


def last_findings(report: WorkerResponse | None, address: str) -> FetchResult:
    """The result to save for a fetch of `address` that has ended or cannot continue."""
    if report and report.findings:
        return report.findings
    if report and report.onward:
        return _busy(report.onward)
    return FetchResult(visited=[address], failure=Failure.UNREADABLE)


def _refused(errand: FetchRequest, bound: str) -> FetchResult:
    REFUSALS.labels(bound).inc()
    return errand.so_far or _busy(errand.journey, REFUSAL_DETAILS[bound])


def _busy(journey: FetchState, detail: str = "") -> FetchResult:
    return FetchResult(visited=[*journey.passed, journey.url], failure=Failure.BUSY, detail=detail)


def _take_browser_budget(use: str, account: str) -> bool:
    """Count a render against the budget's common part, or else the account's part of the rest."""
    budget = Limit("headless", settings.LINKCARD_HEADLESS_PER_MINUTE)
    reserve = int(budget.times * BROWSER_RESERVE)
    common = Limit("headless:common", budget.times - reserve)
    own = Limit(f"headless:account:{account}", max(1, reserve // 3))
    return any(not current.counters().take([budget, part], use) for part in (common, own))
