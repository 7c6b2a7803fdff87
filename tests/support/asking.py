"""Short ways to use the API of the `api` fixture."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from backends import current
from backends.db.leases import NO_LEASE
from fetcher.links import parse_link
from fetcher.urls import domain_at
from previews.models import Card
from tests.support.sites import eventually


def preview(api, url, headers=None, **query):
    return api.get("/api/v1/preview", {"url": url, "wait": 15} | query, headers=headers)


def card_of(api, url, **query):
    response = preview(api, url, **query)
    assert response.status_code == 200, response.content
    return response.json()


def refresh(api, url, **body):
    return api.post("/api/v1/preview/refresh", {"url": url, "wait": 15} | body)


def settle():
    """Wait until no fetch is under way."""
    assert eventually(lambda: not Card.objects.exclude(lease="").exists(), 20)


def age_cards(**time):
    """Move every card into the past, and empty the cache."""
    moments = ("fetched_at", "checked_at", "fresh_until")
    Card.objects.update(**{name: F(name) - timedelta(**time) for name in moments})
    current.cache.cache_clear()


def store_card(url, *redirects):
    """A fresh card, made without a fetch."""
    card, now = Card.new(parse_link(url)), timezone.now()
    visited = [card.address, *redirects]
    card.take_lease()
    card.write(
        **NO_LEASE,
        status="ready",
        content={"title": "Stored"},
        visited=visited,
        terms=card.terms_with(visited),
        final_domain=domain_at(redirects[-1]) if redirects else "",
        fetched_at=now,
        fresh_until=now + timedelta(hours=1),
    )
    return card


def token_of(stack):
    """A token for a page that calls a running service."""
    return stack.post("/api/v1/tokens", {"end_user": "ada"}).json()["token"]
