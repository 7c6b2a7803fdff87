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
    "card": None,
    "clicks": 0,
    "bot_clicks": 0,
    "created_at": "2026-01-05T10:00:00Z",
    "last_clicked_at": None,
    "idle_since": None,
}
_STATS = {
    "clicks": 12,
    "bot_clicks": 2,
    "imported_clicks": 0,
    "since": "2026-01-05",
    "days": [{"day": "2026-01-05", "clicks": 12, "bot_clicks": 2}],
    "referrers": [{"host": "chat.example", "clicks": 12}],
    "countries": [{"country": "NZ", "clicks": 12}],
}

LINK = [
    OpenApiExample("A target", _INPUT, request_only=True),
    OpenApiExample("A new link", _LINK, response_only=True),
]
LINKS = [OpenApiExample("One link", {"results": [_LINK]})]
STATS = [OpenApiExample("One day", _STATS)]
