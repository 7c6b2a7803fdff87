"""Refreshing from the admin: wait for the fetches, and then report their outcome."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from backends.web import long_poll
from fetcher.links import Link
from moderation import audit, targets
from moderation.models import Action
from previews import bulk_fetch, cards
from previews.admin import wording
from previews.card_data import Status
from previews.models import Card

WAIT_SECONDS = 12
MAX_AT_ONCE = 100


def refresh(request: HttpRequest, links: Sequence[Link], back: Callable[[], str]) -> Any:
    before = Card.find(links[0].key)
    answers = [cards.refresh(link) for link in links]
    for url in dict.fromkeys(link.url for link in links):
        audit.record(audit.staff_member(request), Action.REFRESH, targets.of_link(url))

    def respond(request: HttpRequest) -> HttpResponse:
        found = [(answer.link, Card.find(answer.link.key)) for answer in answers]
        if len({link.url for link in links}) == 1:
            messages.add_message(request, *_outcome_message(*found[0], before))
        else:
            _summarise(request, Counter(bulk_fetch.outcome_of(*each) for each in found))
        return redirect(back())

    watches = [answer.watch for answer in answers]
    return long_poll.respond_after(request, watches, WAIT_SECONDS, respond)


def _outcome_message(link: Link, card: Card | None, before: Card | None) -> tuple[int, str]:
    if bulk_fetch.outcome_of(link, card) == bulk_fetch.TAKEN_DOWN:
        return messages.WARNING, "It is taken down, so nothing was fetched."
    if card is None or card.lease:
        return messages.WARNING, "The site is slow. The fetch goes on; reload in a moment."
    if card.failure:
        kept = " Users still get the last good card." if card.status == Status.READY else ""
        return messages.ERROR, f"The refresh failed. {wording.failure_of(card)}{kept}"
    if before is None or before.status != Status.READY:
        return messages.SUCCESS, "Fetched. The link has a card now."
    old, new = _visible_fields(before), _visible_fields(card)
    changed = ", ".join(name for name in new if new[name] != old[name])
    news = f"Changed: {changed}." if changed else "The site says the same as before."
    return messages.SUCCESS, f"Refreshed. {news}"


def _visible_fields(card: Card) -> dict[str, object]:
    page, picture = card.page, card.chosen_picture
    return {
        "title": page.title,
        "description": page.description,
        "image": picture and picture.image.url,
        "site name": page.site_name,
        "author": page.author,
        "date": page.published_at,
    }


def _summarise(request: HttpRequest, outcomes: Counter[str]) -> None:
    level = messages.SUCCESS if set(outcomes) == {bulk_fetch.READY} else messages.WARNING
    parts = (
        f"{count} {'still being fetched' if outcome == bulk_fetch.UNFINISHED else outcome}"
        for outcome, count in outcomes.most_common()
    )
    messages.add_message(request, level, f"Refreshed: {'; '.join(parts)}.")
