from moderation.models.accounts import Account, ApiKey, Scope
from moderation.models.audit import Action, AuditEntry, Via
from moderation.models.changes import Change
from moderation.models.purges import Purge
from moderation.models.reports import Report
from moderation.models.rules import DomainRule
from moderation.models.takedowns import Category, FeedLock, Reach, Takedown, TakedownEvent

__all__ = [
    "Account",
    "Action",
    "ApiKey",
    "AuditEntry",
    "Category",
    "Change",
    "DomainRule",
    "FeedLock",
    "Purge",
    "Reach",
    "Report",
    "Scope",
    "Takedown",
    "TakedownEvent",
    "Via",
]
