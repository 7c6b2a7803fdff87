from moderation.models.accounts import Account, ApiKey, Scope
from moderation.models.changes import Change
from moderation.models.rules import DomainRule
from moderation.models.takedowns import Category, Reach, Takedown

__all__ = ["Account", "ApiKey", "Category", "Change", "DomainRule", "Reach", "Scope", "Takedown"]
