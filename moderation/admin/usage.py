from collections.abc import Callable

from django.contrib import admin
from django.db.models import QuerySet
from django.utils.html import format_html

from moderation.accounts.usage import MEASURES
from moderation.admin import helpers
from moderation.admin.base import ReadOnlyAdmin
from moderation.models import DailyUsage


def _column(measure: str) -> Callable[[DailyUsage], str]:
    return admin.display(description=measure)(lambda row: f"{getattr(row, measure):,}")


@admin.register(DailyUsage)
class UsageAdmin(ReadOnlyAdmin[DailyUsage]):
    list_display = ["date", "of_account", *map(_column, MEASURES)]
    list_display_links = None
    list_select_related = ["account"]
    lookups = ("account",)
    ordering = ["-day", "-requests", "-id"]
    search_fields = ["account__name"]
    search_help_text = "Type an account to see its days. Each day's busiest accounts come first."
    actions = None
    fields = ["account", "day", *MEASURES]

    def search(self, queryset: QuerySet[DailyUsage], text: str) -> QuerySet[DailyUsage]:
        return queryset.filter(account__name__icontains=text.replace("\0", ""))

    @admin.display(description="day (UTC)")
    def date(self, row: DailyUsage) -> str:
        return format_html("<time>{}</time>", f"{row.day.day} {row.day:%b %Y}")

    @admin.display(description="account")
    def of_account(self, row: DailyUsage) -> str:
        its_days = helpers.address("moderation_dailyusage_changelist", account=str(row.account_id))
        return helpers.link(its_days, row.account)
