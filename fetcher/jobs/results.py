"""Checks an isolated worker's result on the trusted side, like any other untrusted input."""

import logging
from collections.abc import Callable

import msgspec
from prometheus_client import Counter, Histogram

from backends import shares
from backends.process import tracing
from fetcher import extraction, urls
from fetcher.jobs import dispatch
from fetcher.jobs.messages import FetchId, FetchResult, WorkerResponse

logger = logging.getLogger("fetcher.receipt")  # Its released name.

FETCHES = Counter("linkcard_fetches", "Finished fetches", ["chain", "reason"])
FETCH_SECONDS = Histogram(
    "linkcard_fetch_seconds", "Time spent on the site", ["chain"], buckets=(0.1, 0.3, 1, 2, 3, 5)
)

Save = Callable[[WorkerResponse | None, FetchId], None]


def receive(chain: dispatch.Chain, encoded_report: str, encoded_ticket: str, save: Save) -> None:
    """Pass the worker's response to `save` (None if it is malformed), then free its slot.

    If `save` raises, the slot stays taken, so fetching stops while saving is failing.
    """
    ticket = msgspec.json.decode(encoded_ticket, type=FetchId)
    claimant = shares.Claimant(ticket.account)
    with tracing.on_behalf_of(ticket.request_id), shares.on_behalf_of(claimant):
        report = _checked(encoded_report)
        if report and report.retry_after:
            dispatch.pause(ticket, report.retry_after)
        save(report, ticket)
        dispatch.release(ticket)
        if report and report.findings and not report.onward:
            _count(chain, report.findings)


def _checked(encoded: str) -> WorkerResponse | None:
    try:
        report = msgspec.json.decode(encoded, type=WorkerResponse)
        if onward := report.onward:
            _check_addresses([*onward.passed, onward.url])
        if findings := report.findings:
            _check_addresses(findings.visited)
            findings.detail = extraction.clean_text(findings.detail, 300) or ""
            findings.page = findings.page and extraction.checked(findings.page)
    except (msgspec.DecodeError, ValueError, TypeError, RecursionError) as error:
        logger.warning("A worker's report was refused (%s).", type(error).__name__)
        return None
    return report if report.findings or report.onward else None


def _check_addresses(addresses: list[str]) -> None:
    if not all(urls.is_standard(each) or urls.parse(each).href == each for each in addresses):
        raise ValueError("An address is not in its parsed form.")


def _count(chain: dispatch.Chain, findings: FetchResult) -> None:
    reason = findings.failure.value if findings.failure else "ok"
    FETCHES.labels(chain, reason).inc()
    FETCH_SECONDS.labels(chain).observe(findings.seconds)
    facts = {"chain": chain, "reason": reason, "seconds": round(findings.seconds, 3)}
    logger.info("Fetch finished.", extra={"url": findings.visited[0], **facts})
