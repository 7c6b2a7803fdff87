from events.models.outbox import Event, EventType, OutboxLock, ShortLinkChange, SweepMark
from events.models.refs import FollowedLink, MatchKey, Recheck, Ref
from events.models.webhooks import Delivery, Webhook

__all__ = [
    "Delivery",
    "Event",
    "EventType",
    "FollowedLink",
    "MatchKey",
    "OutboxLock",
    "Recheck",
    "Ref",
    "ShortLinkChange",
    "SweepMark",
    "Webhook",
]
