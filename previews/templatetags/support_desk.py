"""What the admin's first page shows beside the list of tables."""

from typing import Any

from django import template
from django.utils import timezone

from moderation import reports
from moderation.admin import helpers
from moderation.admin.base import MAX_COUNT, count_some
from moderation.models import AuditEntry, Subscription
from previews.models import DomainHealth

ROWS_SHOWN = 5

register = template.Library()
register.filter("ago", helpers.ago)
register.filter("card_address", helpers.address_of_card)
register.filter("brief", helpers.brief)


@register.simple_tag
def desk_overview() -> dict[str, Any]:
    waiting = count_some(reports.waiting())
    failing = DomainHealth.objects.filter(day=timezone.now().date(), failures__gt=0)
    return {
        "waiting": f"{MAX_COUNT:,}+" if waiting > MAX_COUNT else f"{waiting:,}",
        "reports": reports.waiting().order_by("-id")[:ROWS_SHOWN],
        "failing": failing.order_by("-failures")[:ROWS_SHOWN],
        "failing_lists": Subscription.objects.exclude(failure="").order_by("name"),
        "trail": AuditEntry.objects.order_by("-id")[:ROWS_SHOWN],
    }
