"""Examples for the OpenAPI description."""

from drf_spectacular.utils import OpenApiExample

from previews.api.responses import CARD_EXAMPLES, LINK

_AT = "2026-01-05T10:00:00Z"
_RECEIVER = "https://chat.example/hooks/linkcard"
_EVENT = {
    "id": 41,
    "type": "card.ready",
    "at": _AT,
    "refs": ["message-1027"],
    "url": LINK,
    "card": CARD_EXAMPLES[0].value,
    "link": None,
}
_WEBHOOK = {
    "id": 3,
    "url": _RECEIVER,
    "types": ["card.ready", "card.removed"],
    "enabled": True,
    "created_at": _AT,
    "delivered_at": None,
    "failing_since": None,
    "last_error": "",
    "disabled_at": None,
    "disabled_reason": "",
}
_DELIVERY = {
    "id": 96,
    "event_id": 41,
    "type": "card.ready",
    "state": "pending",
    "attempts": 1,
    "attempted_at": _AT,
    "next_attempt_at": "2026-01-05T10:00:02Z",
    "http_status": 503,
    "error": "The receiver answered 503.",
}


def _answer(name: str, value: object) -> OpenApiExample:
    return OpenApiExample(name, value, response_only=True)


FEED = [_answer("One event", {"results": [_EVENT], "cursor": 41, "next": None})]
NEW_WEBHOOK = [
    OpenApiExample("Two types", {"url": _RECEIVER, "types": _WEBHOOK["types"]}, request_only=True),
    _answer("Made", _WEBHOOK | {"secret": "whsec_" + "c2VjcmV0" * 4}),
]
WEBHOOK = [_answer("A webhook", _WEBHOOK)]
CHANGE = [OpenApiExample("Switch it on", {"enabled": True}, request_only=True), *WEBHOOK]
WEBHOOKS = [_answer("One webhook", {"results": [_WEBHOOK]})]
DELIVERIES = [_answer("One to be tried again", {"results": [_DELIVERY], "next": None})]
RESENT = [OpenApiExample("Queued", {"resent": 1}, response_only=True, status_codes=[202])]
