"""Filing users' reports, and closing them by a takedown or a dismissal."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from backends.batches import batched
from backends.counters import Limit
from backends.db.leases import new_token
from fetcher.links import digest
from fetcher.match_keys import match_keys_of
from moderation import audit, targets
from moderation.accounts import quotas
from moderation.desk import coverage
from moderation.models import Account, Action, Report
from moderation.targets import Target

PER_MINUTE = 120
PER_MINUTE_AND_USER = 10


def file(link: Target, reason: str, account: Account, end_user: str = "") -> Report:
    """Store a report, closed if its link is down. Raises `RateLimited` against floods."""
    limits = [Limit(f"reports:{account.pk}", PER_MINUTE)]
    if end_user := end_user.strip():
        limits.append(Limit(f"reports:{account.pk}:{digest(end_user)}", PER_MINUTE_AND_USER))
    quotas.charge(limits, new_token(), "Too many reports were sent in the last minute.")
    return Report.objects.create(
        url=link.value,
        fingerprint=link.fingerprint,
        domain=link.domain,
        reason=reason,
        account=account,
        state=Report.State.TAKEN_DOWN if coverage.reason_for(link) else Report.State.OPEN,
    )


def waiting() -> QuerySet[Report]:
    return Report.objects.filter(state=Report.State.OPEN)


def uphold(target: Target) -> None:
    """Close the open reports on links that a takedown of the target covers."""
    covered = targets.matcher([target])
    rows = waiting().filter(domain=target.domain).values_list("id", "url")
    answered = [pk for pk, url in rows if covered.find(match_keys_of(url))]
    Report.objects.filter(id__in=answered).update(state=Report.State.TAKEN_DOWN)


def uphold_links(addresses: Iterable[str]) -> None:
    """Close the open reports on these links, which are down though no takedown names them."""
    for batch in batched({targets.of_link(address).fingerprint for address in addresses}):
        waiting().filter(fingerprint__in=batch).update(state=Report.State.TAKEN_DOWN)


@transaction.atomic
def dismiss(reports: Iterable[Report], actor: audit.Actor) -> int:
    """Dismiss the reports. Returns how many of them were still open."""
    dismissed = 0
    for report in reports:
        if waiting().filter(id=report.id).update(state=Report.State.DISMISSED):
            audit.record(actor, Action.DISMISS, targets.of_link(report.url))
            dismissed += 1
    return dismissed
