"""The page of one link: its card, what is known of it, and what staff can do about it."""

import json
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from msgspec.structs import replace

from backends.web.problems import Problem
from fetcher import links, urls
from fetcher.links import Link
from fetcher.match_keys import match_keys_of
from imaging import public_urls
from imaging.admin import copy_address
from moderation import blocklist, reports, targets
from moderation.admin import helpers
from moderation.desk import history, pasted
from moderation.models import AuditEntry, DomainRule
from previews import aliases, card_cache, overrides
from previews.admin import wording
from previews.card_data import CardData, Picture
from previews.models import Card
from previews.render import public_card, snippet
from previews.upkeep import coverage, former_keys, search

ROWS_SHOWN = 8


def address_of(link: Link) -> str:
    """The URL of the link's admin page."""
    if Card.objects.filter(key=link.key).exists():
        return helpers.address("previews_card_change", link.key)
    return helpers.address("previews_card_find", url=link.address, exact="1")


def link_in(text: str) -> Link:
    """The pasted link, or the first one in a pasted message. Raises `InvalidURL`."""
    return links.parse_link(pasted.first(text))


def find(request: HttpRequest) -> HttpResponse:
    """Go to the admin page of a pasted link, short link or image URL."""
    helpers.require(request, "previews.view_card")
    text = request.GET.get("url", "")
    try:
        typed = links.parse_link(text) if "exact" in request.GET else link_in(text)
        if image := public_urls.image_at(typed.address):
            return redirect(helpers.address("imaging_image_change", image.key))
        link = _follow(request, typed)
    except (urls.InvalidURL, Problem) as error:
        context = {"pasted": text, "error": getattr(error, "detail", error) if text else ""}
        return helpers.render(request, Card, "admin/previews/find.html", "Find a card", **context)
    former_keys.find_card(link)
    is_exact = "exact" in request.GET or blocklist.find(match_keys_of(link.url))
    card = search.of_link(link).first() if is_exact else search.best_match(link)
    if card is None and (image := coverage.image_from(link)):
        return redirect(helpers.address("imaging_image_change", image.key))
    if card is None:
        return show(request, link, None)
    if not targets.of_link(link.url).covers(match_keys_of(card.url)):
        exact = helpers.link(address_of(link), link.url)
        warning = "{} has no card. This is another link, which is spelt almost alike."
        messages.warning(request, format_html(warning, exact))
    return redirect(helpers.address("previews_card_change", card.key))


def _follow(request: HttpRequest, typed: Link) -> Link:
    """The link itself, or a short link's target, also while visitors are kept away from it."""
    alias = aliases.resolve(typed)
    if not alias.is_settled:
        if alias.target != typed:
            messages.info(request, "That is one of our short links. This is where it leads.")
        return alias.target
    if blocklist.find(match_keys_of(typed.url)):  # Its own page has the button that restores it.
        return typed
    target = aliases.destination(typed)
    news = "It is stopped, closed or protected, and this is its target."
    short_link = helpers.address("shortlinks_shortlink_changelist", q=typed.url)
    messages.warning(
        request,
        format_html(
            "That is the address of {}. {}",
            helpers.link(short_link, "a short link of ours"),
            news if target else "It leads to no web page.",
        ),
    )
    return target or typed


def show(request: HttpRequest, link: Link, card: Card | None) -> HttpResponse:
    target = targets.of_link(link.url)
    spots = card.spots if card else match_keys_of(link.url)
    block = blocklist.find(spots)
    route = [target, *map(targets.of_link, card.visited if card else [])]
    if card and (picture := _picture(card)):
        route.append(targets.of_link(picture.source))
    redirecting = search.redirecting_to(link, ROWS_SHOWN + 1)
    rules = DomainRule.objects.filter(domain__in=urls.host_and_parents(target.host))
    unknown = wording.State("No card yet", "", "Nobody has asked for this link lately.")
    state = wording.state_of(card) if card else wording.state_of_block(block) if block else unknown
    context = helpers.blocks_of(link.url, spots) | {
        "link": link,
        "pasted": pasted.literal(link.url),
        "host": target.host,
        "is_down": block is not None,
        "here": address_of(link),
        "domain": target.domain,
        "state": state,
        "override": overrides.applying(link),
        "own_override": overrides.own(link),
        "rule": max(rules, key=lambda rule: len(rule.domain), default=None),
        "redirecting": redirecting[:ROWS_SHOWN],
        "has_more_redirecting": len(redirecting) > ROWS_SHOWN,
        "reports": reports.waiting().filter(fingerprint=target.fingerprint)[:ROWS_SHOWN],
        "trail": AuditEntry.objects.filter(history.concerning(route)).order_by("-id")[:ROWS_SHOWN],
        "siblings": search.resembling(link).exclude(key=link.key).only("url", "language"),
    }
    if card or block:
        seen = public_card.present(link, card_cache.entry_of(card) if card else None)
        context["drawn"] = snippet.render(seen, theme="auto", href="")
        context["drawn_compact"] = snippet.render(seen, size="compact", theme="auto", href="")
    if card:
        context |= _details(card, seen, is_removed=block is not None)
    return helpers.render(request, Card, "admin/previews/link.html", "Card", **context)


def _details(card: Card, seen: CardData, *, is_removed: bool) -> dict[str, Any]:
    data = _before_takedown(card) if is_removed else seen
    layers = json.loads(card.layers or "{}")
    return {
        "card": card,
        "page": card.page,
        "picture": _picture(card),
        "refused": [] if is_removed else public_card.refused_images(card),
        "drawn_as_it_was": is_removed
        and card.content
        and snippet.render(data, theme="auto", href=""),
        "sources": [
            (wording.FIELDS.get(name, name), wording.source_in_words(rule), rule)
            for name, rule in data.sources.items()
        ],
        "layers": [
            (name.replace("_", " "), json.dumps(layer, indent=2, ensure_ascii=False))
            for name, layer in layers.items()
            if layer
        ],
    }


def _picture(card: Card) -> Picture | None:
    """The card's image, or its override's, even if it is taken down."""
    correction = overrides.find(card.spots)
    return (correction and correction.picture) or card.chosen_picture


def _before_takedown(card: Card) -> CardData:
    """The card data as users saw it, with the image at its staff-only URL."""
    data = replace(card_cache.entry_of(card).card, icon=None)
    if correction := overrides.find(card.spots):
        correction.apply_text(data)
    if picture := _picture(card):
        data.image = replace(picture.image, url=copy_address(picture.key))
    return data
