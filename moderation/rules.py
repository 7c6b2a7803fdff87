"""Combines the settings and the domain rules into the fetch policy for a host."""

from dataclasses import dataclass, fields, replace
from datetime import timedelta

from django.conf import settings

from fetcher import urls
from fetcher.jobs import identity
from moderation.change_feed import Mirror
from moderation.models import DomainRule


@dataclass(frozen=True)
class FetchPolicy:
    user_agent: str
    obey_robots: bool
    headless: bool
    concurrency: int = 5
    celery_queue: str = "fetch"
    lifetime: timedelta | None = None


class _Rules:
    def __init__(self) -> None:
        self.by_host = {rule.domain: rule for rule in DomainRule.objects.all()}
        self.split_domains = {
            domain for host in self.by_host if (domain := urls.domain_of(host)) != host
        }


_mirror = Mirror(DomainRule.topic, _Rules)


def policy_for(host: str) -> FetchPolicy:
    policy = FetchPolicy(
        identity.user_agent(), settings.LINKCARD_OBEY_ROBOTS, settings.LINKCARD_HEADLESS
    )
    by_host = _mirror.get().by_host
    for name in reversed(urls.host_and_parents(host)):  # The most specific rule wins.
        if rule := by_host.get(name):
            chosen = {field.name: getattr(rule, field.name) for field in fields(FetchPolicy)}
            policy = replace(policy, **{k: v for k, v in chosen.items() if v not in (None, "")})
    return policy


def differ_within(domain: str) -> bool:
    """Whether some subdomain has a rule of its own."""
    return domain in _mirror.get().split_domains
