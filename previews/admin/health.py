from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join

from fetcher import urls
from fetcher.failures import Failure
from moderation import targets
from moderation.admin import helpers
from moderation.admin.base import ReadOnlyAdmin
from moderation.desk import pasted
from moderation.models import DomainRule, Reach
from previews.models import DomainHealth
from previews.upkeep.domain_health import SLOW_SECONDS

TROUBLES = {
    "slow": f"Slower than {SLOW_SECONDS} seconds",
    "redirected": "Redirects",
    "malformed": "Malformed pages",
    "repeats": "The same image on many pages",
}


class TroubleFilter(admin.SimpleListFilter):
    title = parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(TROUBLES.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        trouble = self.value()
        return queryset.filter(**{f"{trouble}__gt": 0}) if trouble in TROUBLES else queryset


@admin.register(DomainHealth)
class DomainHealthAdmin(ReadOnlyAdmin[DomainHealth]):
    SHARES = ["failed", "average", "were_slow", "redirects", "broken", "same_image"]

    list_display = ["domain", "date", "fetches", *SHARES]
    list_filter = [TroubleFilter]
    search_fields = ["domain"]
    search_help_text = "Type a site to see all its days. Each day's worst sites come first."
    actions = None
    fields = ["domain", "date", "fetches", *SHARES, "next_steps"]

    def get_ordering(self, request: HttpRequest) -> Any:
        trouble = request.GET.get("trouble")
        return ["-day", f"-{trouble if trouble in TROUBLES else 'failures'}", "-id"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"is_nav_sidebar_enabled": False})  # It is wide.

    def audit_subject(self, obj: DomainHealth) -> targets.Target:
        return targets.Target(Reach.DOMAIN, obj.domain)

    def search(self, queryset: QuerySet[DomainHealth], text: str) -> QuerySet[DomainHealth]:
        return queryset.filter(domain=urls.domain_of(targets.parse_host(pasted.first(text))))

    @admin.display(description="day")
    def date(self, row: DomainHealth) -> str:
        return format_html("<time>{}</time>", f"{row.day.day} {row.day:%b}")

    def failed(self, row: DomainHealth) -> str:
        if not row.failures:
            return ""
        tone = "bad" if row.failures * 2 >= row.fetches else "warn"
        reasons = sorted(row.reasons.items(), key=lambda item: -item[1])
        lines = ((Failure(reason).label, _share(count, row)) for reason, count in reasons)
        why = format_html_join("", " <small>{}: {}</small>", lines)
        return helpers.badge(_share(row.failures, row), tone) + why

    def average(self, row: DomainHealth) -> str:
        return f"{row.milliseconds / max(row.fetches, 1) / 1000:.2f}\u00a0s"

    @admin.display(description="slow")
    def were_slow(self, row: DomainHealth) -> str:
        return _share(row.slow, row)

    def redirects(self, row: DomainHealth) -> str:
        return _share(row.redirected, row)

    @admin.display(description="malformed")
    def broken(self, row: DomainHealth) -> str:
        return _share(row.malformed, row)

    def same_image(self, row: DomainHealth) -> str:
        if not row.repeated_image:
            return ""
        image = helpers.address("imaging_image_change", row.repeated_image)
        return helpers.link(image, _share(row.repeats, row))

    def next_steps(self, row: DomainHealth) -> str:
        if rule := DomainRule.objects.filter(domain=row.domain).first():
            edit = helpers.address("moderation_domainrule_change", rule.pk), "Change its rule"
        else:
            edit = helpers.address("moderation_domainrule_add", domain=row.domain), "Add a rule"
        cards = helpers.address("previews_card_changelist", q=row.domain), "See its cards"
        return format_html("{} · {}", helpers.link(*edit), helpers.link(*cards))


def _share(count: int, row: DomainHealth) -> str:
    share = count / max(row.fetches, 1)
    return "" if not count else "<1%" if share < 0.01 else f"{share:.0%}"
