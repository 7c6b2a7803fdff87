"""The template context with which the playground describes one card."""

import json
import shlex
from functools import partial
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.urls import reverse

from fetcher.failures import Failure, describe
from imaging.refusals import Refusal
from previews.card_data import CardData, Raw, Status
from previews.cards import PendingCard
from previews.render import facts, section, snippet

TEXT_FIELDS = "title description type site_name author published_at language canonical_url".split()
NOT_LAYERS = ("redirects", "warnings", "image_source", "icon_source", "refused_images")
OWN_REFUSALS = (Failure.PRIVATE_ADDRESS, Failure.BLOCKED_PORT)
ALLOW_ADVICE = (
    "To preview pages of your own network, on any port, add it to LINKCARD_ALLOW_NETWORKS, such "
    "as 127.0.0.0/8. Then restart, and press Refresh."
)


class Field(NamedTuple):
    name: str
    value: str | None
    source: str | None


def of(answer: PendingCard, address: str) -> dict[str, Any]:
    card, raw = answer.card, answer.raw
    refused = [Refusal(**each) for each in raw["refused_images"]]
    is_busy = bool(answer.watch.latest and answer.watch.latest.is_busy)
    is_fetching = card.status == Status.PENDING or (is_busy and card.status != Status.REMOVED)
    reasons = (card.reason, card.refresh_failure, *(each.reason for each in refused))
    part = section.named_by(address, answer.link) if card.status == Status.READY else None
    draw = partial(snippet.render, card, href=address, section=part)
    return {
        "address": address,
        "card": card,
        "verdict": "Being fetched" if is_fetching else _verdict(card),
        "tone": "pending" if is_fetching or card.refresh_failure else card.status,
        "is_fetching": is_fetching,
        "advice": ALLOW_ADVICE if any(reason in OWN_REFUSALS for reason in reasons) else "",
        "is_image_refused": bool(refused),
        "large": draw(player=True),
        "compact": draw(size="compact"),
        "dark": draw(size="compact", theme="dark"),
        "fields": _fields(card, raw),
        "hops": [*raw["redirects"], card.final_url] if raw["redirects"] else [],
        "warnings": [*map(str, refused), *raw["warnings"]],
        "layers": {name: _json(raw[name]) for name in raw if raw[name] and name not in NOT_LAYERS},
        "json": _json(msgspec.to_builtins(card)),
        "curl": _curl(address),
    }


def _verdict(card: CardData) -> str:
    if card.status == Status.PLAIN and card.reason:
        status = f" {card.http_status}" if card.http_status else ""
        return f"{Failure(card.reason).label} ({card.reason}{status})"
    if card.refresh_failure:
        return f"Could not refresh: {describe(card.refresh_failure, card.http_status)[:-1]}"
    return str(Status(card.status).label)


def _fields(card: CardData, raw: Raw) -> list[Field]:
    values = {name: getattr(card, name) for name in TEXT_FIELDS}
    values |= {"image": raw["image_source"], "icon": raw["icon_source"]}
    if card.embed:
        values["embed"] = card.embed.url
    if card.media:
        values["media"] = card.media.url
    values |= {fact.name: fact.text for fact in facts.of(card)}
    if card.labels:
        values["labels"] = "; ".join(f"{pair.label}: {pair.value}" for pair in card.labels)
    if card.sensitive:
        values["sensitive"] = "true"
    if card.file:
        values["file"] = ", ".join(filter(None, (card.file.name, card.file.content_type)))
    return [Field(name, value, card.sources.get(name)) for name, value in values.items()]


def _json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _curl(address: str) -> str:
    route = settings.LINKCARD_PUBLIC_URL + reverse("preview")
    include = "-d include=section " if section.name_in(address) else ""
    return (
        f"curl -G {shlex.quote(route)} \\\n"
        '  -H "X-API-Key: $LINKCARD_KEY" \\\n'
        f"  {include}--data-urlencode \\\n  {shlex.quote(f'url={address}')}"
    )
