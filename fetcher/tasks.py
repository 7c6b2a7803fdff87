"""The Celery task that fetches a page in an isolated worker."""

import logging

import msgspec
from celery import shared_task

from backends import shares
from backends.process import broker_clock, tracing
from fetcher.failures import Failure
from fetcher.jobs import sending
from fetcher.jobs.messages import FetchResult, WorkerRequest, WorkerResponse
from fetcher.worker import steps
from fetcher.worker.outbox import Outbox

logger = logging.getLogger(__name__)

_pages = Outbox("save_page", "save_pages")


@shared_task(name="fetch_page")
def fetch_page(order: str, start_by: float, request_id: str, ticket: str = "") -> str:
    """A message without a ticket is the head of a Celery chain, which passes the result on."""
    report = _report_on(order, start_by, request_id)
    encoded = msgspec.json.encode(report).decode()
    if not ticket:
        return encoded
    if report.findings and report.findings.rendition:  # Others must not wait for the storage.
        sending.send("save_page", encoded, ticket)
    else:
        _pages.add((encoded, ticket))
    return ""


def run_order(encoded: str, start_by: float, request_id: str) -> str:
    """Run a worker's request. Both messages are JSON strings, so each is checked on decoding."""
    return msgspec.json.encode(_report_on(encoded, start_by, request_id)).decode()


def _report_on(encoded: str, start_by: float, request_id: str) -> WorkerResponse:
    order = msgspec.json.decode(encoded, type=WorkerRequest)
    claimant = shares.Claimant(order.account)
    with tracing.on_behalf_of(request_id), shares.on_behalf_of(claimant):
        return _run(order, start_by)


def _run(order: WorkerRequest, start_by: float) -> WorkerResponse:
    journey = order.journey
    if broker_clock.now() > start_by:  # The slot could expire mid-fetch, so ask for a new one.
        return WorkerResponse(findings=order.so_far, onward=journey)
    try:
        report = steps.carry_out(order)
    except Exception:
        logger.exception("A fetch failed unexpectedly.")
        broken = FetchResult(visited=[*journey.passed, journey.url], failure=Failure.UNREADABLE)
        return WorkerResponse(findings=order.so_far or broken)
    logger.debug("Fetched.", extra={"url": journey.url, "step": journey.step})
    return report
