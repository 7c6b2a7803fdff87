"""Example bodies for the OpenAPI description. A test checks them against their serializers."""

from drf_spectacular.utils import OpenApiExample

_AT = "2026-01-05T10:00:00Z"
_NOTE = "Imitates a bank's sign-in page."
_BLOCK = {"id": 7, "reach": "domain", "target": "bank-login.example", "category": "phishing"}
_TAKEDOWN = _BLOCK | {"note": _NOTE, "created_at": _AT, "expires_at": None}
_END = "2099-01-01T00:00:00Z"
_REPORT = {"url": "https://bank-login.example/", "reason": "It asked for my password."}

TAKEDOWN = [
    OpenApiExample(
        "A domain",
        {"domain": _BLOCK["target"], "note": _NOTE, "category": "phishing"},
        request_only=True,
    ),
    OpenApiExample("Taken down", _TAKEDOWN, response_only=True),
]
BULK = [
    OpenApiExample(
        "With an end",
        {"domain": _BLOCK["target"], "note": _NOTE, "category": "phishing", "expires_at": _END},
        request_only=True,
    ),
    OpenApiExample(
        "Taken down", {"results": [_TAKEDOWN | {"expires_at": _END}]}, response_only=True
    ),
]
FEED = [
    OpenApiExample(
        "One event",
        {"results": [_BLOCK | {"action": "taken_down", "at": _AT}], "cursor": "12", "next": None},
    )
]
REPORT = [
    OpenApiExample("A complaint", _REPORT, request_only=True),
    OpenApiExample("Filed", {"id": 3, **_REPORT, "created_at": _AT}, response_only=True),
]
_USED = {"requests": 5200, "fetches": 940, "refusals": 0, "links": 12, "clicks": 380}
USAGE = [
    OpenApiExample(
        "One day",
        {"from": _AT[:10], "to": _AT[:10], **_USED, "by_day": [{"day": _AT[:10], **_USED}]},
    )
]
