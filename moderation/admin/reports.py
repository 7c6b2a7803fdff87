from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from moderation import audit, reports, targets
from moderation.admin import helpers, takedown_form, takedowns
from moderation.admin.base import ReadOnlyAdmin
from moderation.desk import coverage, pasted
from moderation.desk.outcomes import counted
from moderation.models import Reach, Report

ALL = "all"


class StateFilter(admin.SimpleListFilter):
    """Shows the waiting reports until another state is chosen."""

    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [*Report.State.choices, (ALL, "All")]

    def value(self) -> str:
        return super().value() or Report.State.OPEN.value

    def choices(self, changelist: Any) -> Iterator[Any]:
        yield from list(super().choices(changelist))[1:]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset if self.value() == ALL else queryset.filter(state=self.value())


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin[Report]):
    list_display = ["card", "complaint", "client", "standing", "when"]
    list_display_links = ["when"]
    list_filter = [StateFilter]
    list_select_related = ["account"]
    ordering = ["-id"]
    search_fields = ["url"]
    search_help_text = "Paste a link, or type a site."
    actions = ["take_down", "dismiss"]
    fields = ["card", "reason", "client", "standing", "created_at"]
    change_form_template = "admin/moderation/report.html"

    def has_take_down_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(takedowns.TAKE_DOWN)

    def has_dismiss_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("moderation.change_report")

    def audit_subject(self, obj: Report) -> targets.Target:
        return targets.of_link(obj.url)

    def search(self, queryset: QuerySet[Report], text: str) -> QuerySet[Report]:
        target = pasted.guess(text)
        if target.reach == Reach.DOMAIN:
            return queryset.filter(targets.on_host(target.host, "url"), domain=target.domain)
        return queryset.filter(fingerprint=target.fingerprint)

    @admin.action(description="Take the links down…", permissions=["take_down"])
    def take_down(self, request: HttpRequest, queryset: QuerySet[Report]) -> HttpResponse:
        return takedown_form.ask_to_take_down(request, queryset.values_list("url", flat=True))

    @admin.action(description="Dismiss", permissions=["dismiss"])
    def dismiss(self, request: HttpRequest, queryset: QuerySet[Report]) -> None:
        count = reports.dismiss(queryset, audit.staff_member(request))
        if count:
            messages.success(request, f"Dismissed {counted(count, 'report')}.")
        else:
            messages.warning(request, "Nothing was dismissed: the report is closed already.")

    @admin.display(description="link")
    def card(self, report: Report) -> str:
        return helpers.link_to_card(report.url)

    def complaint(self, report: Report) -> str:
        return helpers.brief(report.reason, 200)

    def client(self, report: Report) -> str:
        return str(report.account or "")

    @admin.display(description="state")
    def standing(self, report: Report) -> str:
        if report.state == Report.State.OPEN and coverage.reason_for(targets.of_link(report.url)):
            return helpers.badge("Already down", "bad")
        tone = {"open": "warn", "taken_down": "bad"}.get(report.state, "")
        return helpers.badge(report.get_state_display(), tone)

    def when(self, report: Report) -> str:
        return helpers.ago(report.created_at)
