"""Refreshing from the admin: wait for the fetches, and then report what users get."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from backends.web import long_poll
from fetcher.links import Link
from imaging import images
from moderation import audit, targets
from moderation.desk.outcomes import counted
from moderation.models import Action
from previews import bulk_fetch, card_cache, cards, overrides
from previews.admin import wording
from previews.card_data import CardData, Status
from previews.models import Card
from previews.render import public_card
from previews.upkeep import refreshes

WAIT_SECONDS = 12
MAX_AT_ONCE = 100
COMPARED = (
    "title description image site_name author published_at type details labels sensitive embed "
    "media final_url"
).split()


class _Refresh(NamedTuple):
    before: CardData
    answer: cards.PendingCard

    @property
    def link(self) -> Link:
        return self.answer.link


def refresh(request: HttpRequest, links: Sequence[Link], back: Callable[[], str]) -> Any:
    by_url = {link.url: link for link in links}
    keys = {link.key for link in links}
    leading = {
        each.key: each for link in by_url.values() for each in refreshes.redirecting_to(link)
    }
    others = [link for key, link in leading.items() if key not in keys][:MAX_AT_ONCE]
    before = [_served(link) for link in (*links, *others)]
    started = list(map(_Refresh, before, map(cards.refresh, (*links, *others))))
    chosen, redirecting = started[: len(links)], started[len(links) :]
    for url in {each.link.url: 0 for each in chosen if each.before.status != Status.REMOVED}:
        audit.record(audit.staff_member(request), Action.REFRESH, targets.of_link(url))
    seen = filter(None, (each.answer.watch.latest for each in chosen))
    pictures = list(filter(None, (overrides.image_of(entry.spots) for entry in seen)))

    def respond(request: HttpRequest) -> HttpResponse:
        if pictures:
            overrides.catch_up(pictures)
        if len(by_url) == 1:
            _report_languages(request, chosen)
        else:
            _summarise(request, "Refreshed", chosen)
        if redirecting:
            _summarise(
                request, f"Also {counted(len(redirecting), 'card')} by redirect", redirecting
            )
        return redirect(back())

    watches: list[Any] = [*(each.answer.watch for each in started), *map(images.watch, pictures)]
    return long_poll.respond_after(request, watches, WAIT_SECONDS, respond)


def _served(link: Link) -> CardData:
    return public_card.present(link, card_cache.stored(link.key))


def _report_languages(request: HttpRequest, chosen: list[_Refresh]) -> None:
    outcomes = {each.link.language: _outcome_message(each) for each in chosen}
    if len(set(outcomes.values())) == 1:
        messages.add_message(request, *outcomes.popitem()[1])
        return
    for language, (level, text) in outcomes.items():
        messages.add_message(request, level, f"{wording.language_of(language)}: {text}")


def _outcome_message(refresh: _Refresh) -> tuple[int, str]:
    card, before, now = Card.find(refresh.link.key), refresh.before, _served(refresh.link)
    if now.status == Status.REMOVED:
        was_down = before.status == Status.REMOVED
        news = "so nothing was fetched" if was_down else "or what it now redirects to is"
        return messages.WARNING, f"It is taken down, {news}."
    if card is None or card.lease:
        return messages.WARNING, "The site is slow. The fetch goes on; reload in a moment."
    if card.failure:
        kept = " Users still get the last good card." if card.status == Status.READY else ""
        return messages.ERROR, f"The refresh failed. {wording.failure_of(card)}{kept}"
    refused = [] if now.image else public_card.refused_images(card)[:1]
    news = " ".join([_news(before, now), *map(str, refused)])
    return messages.WARNING if refused else messages.SUCCESS, news


def _news(before: CardData, now: CardData) -> str:
    if before.status != Status.READY:
        return "Fetched. The link has a card now."
    if changed := [name for name in COMPARED if getattr(before, name) != getattr(now, name)]:
        return f"Refreshed. Changed: {', '.join(wording.FIELDS.get(n, n) for n in changed)}."
    if overrides.RULE in now.sources.values():
        return "Refreshed. With its override, the card is the same as before."
    return "Refreshed. The site says the same as before."


def _summarise(request: HttpRequest, what: str, started: Iterable[_Refresh]) -> None:
    outcomes = Counter(bulk_fetch.outcome_of(it.link, Card.find(it.link.key)) for it in started)
    level = messages.SUCCESS if set(outcomes) == {bulk_fetch.READY} else messages.WARNING
    parts = (
        f"{count} {'still being fetched' if outcome == bulk_fetch.UNFINISHED else outcome}"
        for outcome, count in outcomes.most_common()
    )
    messages.add_message(request, level, f"{what}: {'; '.join(parts)}.")
