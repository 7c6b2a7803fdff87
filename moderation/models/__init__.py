from moderation.models.accounts import Account, ApiKey, Scope
from moderation.models.audit import Action, AuditEntry, Via
from moderation.models.changes import Change
from moderation.models.purges import Purge
from moderation.models.reports import Report
from moderation.models.rules import DomainRule
from moderation.models.subscriptions import Exemption, Shard, Subscription
from moderation.models.takedowns import Category, FeedLock, Reach, Takedown, TakedownEvent
from moderation.models.usage import DailyUsage

__all__ = [
    "Account",
    "Action",
    "ApiKey",
    "AuditEntry",
    "Category",
    "Change",
    "DailyUsage",
    "DomainRule",
    "Exemption",
    "FeedLock",
    "Purge",
    "Reach",
    "Report",
    "Scope",
    "Shard",
    "Subscription",
    "Takedown",
    "TakedownEvent",
    "Via",
]
