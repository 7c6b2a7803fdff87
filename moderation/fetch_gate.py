"""The fetch gate: every fetch is queued here, with domain rules and takedowns applied."""

from typing import NamedTuple

from django.conf import settings

from backends import current
from backends.counters import Limit
from backends.db.leases import LeasedRow
from backends.process import tracing
from backends.queues import Priority, QueueFull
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

HEADLESS_QUEUE = "headless"


class FetchRequest(NamedTuple):
    """What a card or an image asks to have fetched, before domain rules are applied."""

    chain: dispatch.Chain
    journey: FetchState
    priority: Priority
    language: str = ""
    validators: Validators | None = None
    so_far: FetchResult | None = None


def send(row: LeasedRow, errand: FetchRequest) -> FetchResult | None:
    """Queue the fetch under the row's lease. If there is no room, return the result to save."""
    host = urls.host_of(errand.journey.url)
    domain, policy = urls.domain_of(host), rules.policy_for(host)
    is_render = errand.journey.step == "render"
    if is_render and not (policy.headless and _has_browser_budget(row)):
        return errand.so_far or _busy(errand.journey)
    order = WorkerRequest(
        journey=errand.journey,
        user_agent=policy.user_agent,
        language=errand.language or settings.LINKCARD_ACCEPT_LANGUAGE,
        validators=errand.validators,
        so_far=errand.so_far,
        obey_robots=policy.obey_robots,
        report_every_hop=domain in blocklist.current().domains or rules.differ_within(domain),
        may_render=policy.headless,
        exclusions=blocklist.current().exclusions if is_render else None,
    )
    ticket = FetchId(row.key, row.lease, domain, tracing.request_id.get())
    celery_queue = HEADLESS_QUEUE if is_render else policy.celery_queue
    queued = dispatch.QueuedFetch(errand.chain, ticket, order, celery_queue)
    try:
        dispatch.submit(queued, priority=errand.priority, slots=policy.concurrency)
    except QueueFull:
        return errand.so_far or _busy(errand.journey)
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


def _busy(journey: FetchState) -> FetchResult:
    return FetchResult(visited=[*journey.passed, journey.url], failure=Failure.BUSY)


def _has_browser_budget(row: LeasedRow) -> bool:
    budget = Limit("headless", settings.LINKCARD_HEADLESS_PER_MINUTE)
    return not current.counters().take([budget], row.lease)
