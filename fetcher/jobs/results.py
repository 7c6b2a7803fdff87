"""Checks an isolated worker's result on the trusted side, like any other untrusted input."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

import msgspec
from prometheus_client import Counter, Histogram

from backends import shares
from backends.process import tracing
from fetcher import extraction, urls
from fetcher.jobs import dispatch, sending
from fetcher.jobs.messages import FetchId, FetchResult, WorkerResponse

logger = logging.getLogger("fetcher.receipt")  # Its released name.

FETCHES = Counter("linkcard_fetches", "Finished fetches", ["chain", "reason"])
FETCH_SECONDS = Histogram(
    "linkcard_fetch_seconds", "Time spent on the site", ["chain"], buckets=(0.1, 0.3, 1, 2, 3, 5)
)

Save = Callable[[WorkerResponse | None, FetchId], None]
BatchSaving = Callable[[list[FetchId]], AbstractContextManager[Save]]

_decode_ticket = msgspec.json.Decoder(FetchId).decode


def receive(chain: dispatch.Chain, encoded_report: str, encoded_ticket: str, save: Save) -> None:
    """Pass the worker's response to `save` (None if it is malformed), then free its slot.

    If `save` raises, the slot stays taken, so fetching stops while saving is failing.
    """
    ticket = _decode_ticket(encoded_ticket)
    _save(chain, encoded_report, ticket, save)
    dispatch.release(ticket)


def receive_batch(
    chain: dispatch.Chain, batch: Sequence[Sequence[str]], saving: BatchSaving
) -> None:
    """Like `receive`, for pairs of a response and its ticket.

    From the first that fails, each gets a task of its own, which retries or reports the error.
    """
    saved: list[FetchId] = []
    try:
        tickets = [_decode_ticket(ticket) for _, ticket in batch]
        with saving(tickets) as save:
            for (report, _), ticket in zip(batch, tickets, strict=True):
                _save(chain, report, ticket, save)
                saved.append(ticket)
    except Exception as error:
        logger.warning("A batch of results is split up (%s).", type(error).__name__)
        _, save_task = dispatch.CHAINS[chain]
        for result in batch[len(saved) :]:
            sending.send(save_task, *result)
    finally:
        dispatch.release_all(saved)


def _save(chain: dispatch.Chain, encoded_report: str, ticket: FetchId, save: Save) -> None:
    claimant = shares.Claimant(ticket.account)
    with tracing.on_behalf_of(ticket.request_id), shares.on_behalf_of(claimant):
        report = _checked(encoded_report)
        if report and report.retry_after:
            dispatch.pause(ticket, report.retry_after)
        save(report, ticket)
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
