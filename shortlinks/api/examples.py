"""Example bodies for the OpenAPI description. A test checks them against their serializers."""

from drf_spectacular.utils import OpenApiExample

_INPUT = {"url": "https://example.org/mill", "tags": ["newsletter"]}
_LINK = {
    "code": "k7mq2xd",
    "domain": None,
    "short_url": "https://cards.example/s/k7mq2xd",
    **_INPUT,
    "title": None,
    "expires_at": None,
    "pinned": False,
    "forward_query": False,
    "merge_query": False,
    "card": None,
    "rules": [],
    "split": [],
    "has_password": False,
    "max_visits": None,
    "visits_used": 0,
    "starts_at": None,
    "enabled": True,
    "fallback_url": None,
    "clicks": 0,
    "bot_clicks": 0,
    "created_at": "2026-01-05T10:00:00Z",
    "last_clicked_at": None,
    "idle_since": None,
}
_DECIDING = {
    "url": "https://example.org/app",
    "rules": [{"if": {"country": ["DE"], "device": ["ios"]}, "url": "https://example.org/de/ios"}],
    "split": [
        {"url": "https://example.org/a", "weight": 70},
        {"url": "https://example.org/b", "weight": 30},
    ],
    "max_visits": 1000,
    "fallback_url": "https://example.org/sold-out",
}
_PERIOD = {
    "from": "2026-01-05",
    "to": "2026-01-05",
    "clicks": 12,
    "bot_clicks": 2,
    "by_day": [{"day": "2026-01-05", "clicks": 12, "bot_clicks": 2}],
    "by_referrer": [{"host": "chat.example", "clicks": 12}],
    "by_country": [{"country": "NZ", "clicks": 12}],
    "by_device": [{"device": "ios", "clicks": 12}],
    "by_browser": [{"browser": "safari", "clicks": 12}],
    "by_variant": [{"variant": None, "clicks": 12}],
}
_TOP_LINK = {name: _LINK[name] for name in ("code", "domain", "short_url", "url", "title")}
_ACCOUNT_STATS = {
    **_PERIOD,
    "by_tag": [{"tag": "newsletter", "clicks": 12}],
    "top_links": [{**_TOP_LINK, "clicks": 12}],
}
_STATS = {
    **_PERIOD,
    "imported_clicks": 0,
    "since": "2026-01-05",
    "days": [{"day": "2026-01-05", "clicks": 12, "bot_clicks": 2}],
    "referrers": [{"host": "chat.example", "clicks": 12}],
    "countries": [{"country": "NZ", "clicks": 12}],
}

LINK = [
    OpenApiExample("A target", _INPUT, request_only=True),
    OpenApiExample("A link that decides", _DECIDING, request_only=True),
    OpenApiExample("A new link", _LINK, response_only=True),
]
LINKS = [OpenApiExample("One link", {"results": [_LINK]})]
STATS = [OpenApiExample("One day", _STATS)]
ACCOUNT_STATS = [OpenApiExample("One day", _ACCOUNT_STATS)]
