"""The entries of the audit trail that concern a link."""

from collections.abc import Sequence

from django.db.models import Q

from fetcher.links import digest
from moderation.models import Action, AuditEntry, Exemption, Reach
from moderation.targets import Target

MAX_WIDER = 1000  # The newest entries about a site's prefixes and hosts that are looked through.


def concerning(links: Sequence[Target]) -> Q:
    """The links' own entries, and the takedowns and exemptions of prefixes and sites over them."""
    wider = AuditEntry.objects.filter(
        Q(action__in=[Action.TAKE_DOWN, Action.RESTORE]) | Q(kind=Exemption._meta.verbose_name),
        site__in={digest(link.domain) for link in links},
        reach__in=[Reach.PREFIX, Reach.DOMAIN],
    )
    rows = wider.exclude(subject="").order_by("-id").values_list("id", "reach", "subject")
    spots = [link.spot for link in links]
    ids = [pk for pk, reach, value in rows[:MAX_WIDER] if Target(reach, value).covers(spots)]
    return Q(fingerprint__in=[link.fingerprint for link in links]) | Q(id__in=ids)
