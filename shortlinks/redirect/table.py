"""Reads links for the cache, in raw SQL because the ORM costs as much as several redirects."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import msgspec
from django.db import connections

from previews.card_data import Picture
from shortlinks import destinations
from shortlinks.hosts import Name
from shortlinks.redirect.cached_link import CachedLink, OwnCard
from shortlinks.redirect.policy import Destination, Policy, Rule, Variant

PRIMARY = "default"

SELECT = """
SELECT id, domain, code, revision, account_id, url, expires_at, forward_query,
       card_title, card_description, card_picture, redirects,
       enabled, starts_at, max_visits, visits_used, password_hash <> '', fallback_url, merge_query,
       rules, split
FROM shortlinks_shortlink WHERE code IN ({})
"""
PLAIN = (True, None, None, 0, False, "", False, "[]", "[]")  # The last columns' defaults.


def read(names: Collection[Name], alias: str = PRIMARY) -> dict[Name, CachedLink | None]:
    with connections[alias].cursor() as cursor:
        cursor.execute(SELECT.format(",".join(["%s"] * len(names))), [code for _, code in names])
        found = {route.name: route for route in map(_route_of, cursor.fetchall())}
    return {name: found.get(name) for name in names}


def _route_of(row: tuple[Any, ...]) -> CachedLink:
    link_id, domain, code, revision, account_id, target, expires_at, forwards = row[:8]
    card, redirects, policy = row[8:11], row[11], row[12:]
    return CachedLink(
        link_id=link_id,
        name=(domain, code),
        revision=revision,
        account_id=account_id,
        target=target,
        spot=target and destinations.spot(target),
        expires_at=expires_at and _timestamp(expires_at),
        forwards_query=bool(forwards),
        card=_card_of(*card) if any(card) else None,
        policy=None if policy == PLAIN else _policy_of(*policy),
        redirects=redirects and msgspec.json.decode(redirects),
    )


def _policy_of(
    enabled: bool,
    starts_at: datetime | None,
    max_visits: int | None,
    visits_used: int,
    has_password: bool,
    fallback_url: str,
    merge_query: bool,
    rules: str,
    split: str,
) -> Policy:
    return Policy(
        is_enabled=bool(enabled),
        starts_at=_timestamp(starts_at) if starts_at else None,
        is_limited=max_visits is not None,
        is_used_up=max_visits is not None and visits_used >= max_visits,
        has_password=bool(has_password),
        fallback=Destination.of(fallback_url) if fallback_url else None,
        merges_query=bool(merge_query),
        rules=[Rule.of(rule) for rule in msgspec.json.decode(rules)],
        variants=[Variant.of(variant) for variant in msgspec.json.decode(split)],
    )


def _timestamp(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()  # SQLite's are naive.


def _card_of(title: str, description: str, picture: str | None) -> OwnCard:
    decoded = msgspec.json.decode(picture, type=Picture) if picture else None
    return OwnCard(title, description, decoded)
