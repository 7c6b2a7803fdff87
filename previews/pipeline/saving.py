"""Saving the result of a page's fetch to its card, and restarting lost fetches."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from django.utils import timezone

from backends.db.leases import new_lease
from backends.queues import Priority
from fetcher import urls
from fetcher.extraction.page import EDITION, Page
from fetcher.failures import Failure
from fetcher.jobs.messages import FetchId, FetchResult, FetchState, WorkerResponse
from fetcher.jobs.results import Save
from fetcher.match_keys import match_key_of, match_keys_of
from imaging import attachment, images, references
from imaging.models import Image
from moderation import blocklist, fetch_gate
from previews import lifetimes
from previews.card_cache import entry_of
from previews.card_data import Status
from previews.models import Card
from previews.pipeline import choose_image, publish
from previews.pipeline.publish import Fields

# These discard the last good card, because the page is gone or closed to us.
ENDING_STATUSES = (404, 410)
ENDING_FAILURES = (Failure.LOGIN_WALL, Failure.ROBOTS)

NOTHING_KNOWN: Fields = {"content": {}, "layers": "", "picture": None, "validators": None}


def start(
    card: Card,
    priority: Priority,
    journey: FetchState | None = None,
    so_far: FetchResult | None = None,
) -> None:
    """Queue a further step of the card's fetch, or a fetch that was lost."""
    if refusal := fetch_gate.send(card, card.fetch_request(priority, journey, so_far)):
        finish(card, refusal)


def save(report: WorkerResponse | None, ticket: FetchId) -> None:
    """Save a worker's response, or queue the next step. Ignored if the lease has changed."""
    if card := Card.leased_with(ticket.key, ticket.lease):
        _save_report(card, report)


@contextmanager
def saving_batch(tickets: list[FetchId]) -> Iterator[Save]:
    """Gives a `save` for these fetches. Their cards are read together, and cached together."""
    cards = {card.key: card for card in Card.find_all([ticket.key for ticket in tickets])}

    def save_one(report: WorkerResponse | None, ticket: FetchId) -> None:
        card = cards.get(ticket.key)
        if card and card.is_leased_with(ticket.lease):
            _save_report(card, report)

    with publish.together():
        yield save_one


def heal() -> None:
    """Restart the cards whose lease has expired and whose fetch is in no queue."""
    for card in Card.lost():
        if card.awaited_image:
            choose_image.resume(card, Image.find(card.awaited_image))
        elif card.write(**new_lease()):
            start(card, Priority.USER)


def finish(card: Card, findings: FetchResult) -> None:
    """Save the final result of the card's fetch."""
    if blocklist.find(match_keys_of(card.url, *findings.visited)):
        _save_withheld(card, findings)
    elif findings.http_status == 304 and card.status == Status.READY:
        page = card.page
        choose_image.choose(card, page, _success_fields(card, findings, page.published_at))
    elif findings.failure is None and findings.page:
        _save_page(card, findings, findings.page)
    else:
        _save_failure(card, findings)


def _save_report(card: Card, report: WorkerResponse | None) -> None:
    if report and report.onward and not report.withheld:
        if card.write(**new_lease()):
            start(card, Priority.HEAD, report.onward, report.findings)
    else:
        finish(card, fetch_gate.last_findings(report, card.address))


def _save_page(card: Card, findings: FetchResult, page: Page) -> None:
    layers, page.layers = page.layers, {}
    if findings.rendition and page.images:
        images.keep(page.images[0].url, findings)
    if page.icon:
        references.name_icon(page.icon, match_key_of(findings.visited[-1]), page.icon_candidates)
    validators = msgspec.to_builtins(findings.validators)
    fields = _success_fields(card, findings, page.published_at) | {
        "content": msgspec.to_builtins(page),
        "layers": msgspec.json.encode(layers).decode(),
        "validators": validators and validators | {"edition": EDITION},
    }
    choose_image.choose(card, page, fields)


def _save_failure(card: Card, findings: FetchResult) -> None:
    failure = findings.failure or Failure.UNREADABLE
    fields: Fields = _attempt_fields(findings) | {"failure": failure}
    now = fields["checked_at"]
    fields["fresh_until"] = now + lifetimes.of_failure(failure)
    is_ending = findings.http_status in ENDING_STATUSES or failure in ENDING_FAILURES
    if is_ending or not entry_of(card).can_stand_in(now.timestamp()):
        fields |= _clear_content(card, findings) | {"status": Status.PLAIN, "fetched_at": now}
        if findings.page and findings.page.warnings:
            fields["content"] = {"warnings": findings.page.warnings}
    publish.conclude(card, fields)


def _save_withheld(card: Card, findings: FetchResult) -> None:
    """For a page that is taken down, store only its redirects, so that reads find the takedown."""
    is_covered = blocklist.find(card.spots) is not None
    fields = {} if is_covered else _clear_content(card, findings) | {"status": Status.PENDING}
    publish.conclude(card, fields)


def _clear_content(card: Card, findings: FetchResult) -> Fields:
    """Detach the card's image, and return the fields that empty the card."""
    if card.picture:
        attachment.detach([card.key])
    return NOTHING_KNOWN | _redirect_fields(card, findings) | {"image_may_come": False}


def _success_fields(card: Card, findings: FetchResult, published_at: str | None) -> Fields:
    fields = _attempt_fields(findings) | _redirect_fields(card, findings)
    now = fields["checked_at"]
    lifetime = lifetimes.of_page(findings.visited[-1], published_at, now)
    return fields | {"failure": "", "fetched_at": now, "fresh_until": now + lifetime}


def _attempt_fields(findings: FetchResult) -> Fields:
    return {
        "checked_at": timezone.now(),
        "detail": findings.detail,
        "http_status": findings.http_status,
        "fetch_seconds": findings.seconds,
    }


def _redirect_fields(card: Card, findings: FetchResult) -> Fields:
    final = urls.domain_at(findings.visited[-1])
    return {
        "visited": findings.visited,
        "terms": card.terms_with(findings.visited),
        "final_domain": "" if final == card.domain else final,
    }
