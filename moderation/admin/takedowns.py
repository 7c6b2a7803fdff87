from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.text import capfirst

from fetcher.urls import InvalidURL
from moderation import audit, takedowns, targets
from moderation.admin import helpers, takedown_form
from moderation.admin.base import ReadOnlyAdmin
from moderation.desk import coverage, outcomes, pasted
from moderation.desk.coverage import Item
from moderation.models import Reach, Takedown

TAKE_DOWN, RESTORE = "moderation.add_takedown", "moderation.change_takedown"


def restore_all(
    request: HttpRequest, chosen: Iterable[Takedown], note: str = "", wanted: Iterable[Item] = ()
) -> None:
    helpers.tell(request, outcomes.restore(chosen, audit.staff_member(request), note, wanted))


class InForceFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("in_force", "In force"), ("restored", "Restored")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        state = self.value()
        return queryset.filter(restored_at__isnull=state == "in_force") if state else queryset


@admin.register(Takedown)
class TakedownAdmin(ReadOnlyAdmin[Takedown]):
    list_display = ["what", "category", "state", "why", "when"]
    list_filter = [InForceFilter]
    ordering = ["-id"]
    search_fields = ["target"]
    search_help_text = "Paste a link to see what covers it, or type a part of an address."
    actions = ["restore"]
    fields = ["covers", "reach", "stored", "category", "note", "state", "created_at"]
    change_form_template = "admin/moderation/takedown.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(TAKE_DOWN)

    def has_restore_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(RESTORE)

    def audit_subject(self, obj: Takedown) -> targets.Target:
        return targets.Target.of(obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.restore_view)
        return [path("<int:pk>/restore/", view, name="moderation_restore"), *super().get_urls()]

    def search(self, queryset: QuerySet[Takedown], text: str) -> QuerySet[Takedown]:
        """Scan the table, which is small enough for every process to mirror."""
        wanted = Q(target__icontains=text)
        with suppress(InvalidURL):
            link = targets.parse(Reach.URL, pasted.first(text))
            wanted |= Q(fingerprint=link.fingerprint) | Q(pk__in=takedowns.covering([link.spot]))
        return queryset.filter(wanted)

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        helpers.require(request, TAKE_DOWN)
        return takedown_form.view(request)

    def restore_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        helpers.require(request, RESTORE)
        if request.method != "POST":
            return helpers.not_sent(request, helpers.address("moderation_takedown_change", pk))
        restore_all(request, [get_object_or_404(Takedown, pk=pk)], request.POST.get("note", ""))
        return helpers.go_back(request, helpers.address("moderation_takedown_changelist"))

    @admin.action(description="Restore", permissions=["restore"])
    def restore(self, request: HttpRequest, queryset: QuerySet[Takedown]) -> None:
        restore_all(request, queryset)

    def what(self, takedown: Takedown) -> str:
        target = helpers.brief(targets.Target.of(takedown))
        return format_html("{}<small>{}</small>", target, takedown.get_reach_display())

    def stored(self, takedown: Takedown) -> str:
        return capfirst(outcomes.in_words(coverage.survey([targets.Target.of(takedown)])))

    def covers(self, takedown: Takedown) -> str:
        is_link = takedown.reach == Reach.URL
        return (
            helpers.link_to_card(takedown.target) if is_link else str(targets.Target.of(takedown))
        )

    def state(self, takedown: Takedown) -> str:
        if takedown.restored_at:
            return helpers.badge("Restored")
        end = f"until {takedown.expires_at:%Y-%m-%d %H:%M} UTC" if takedown.expires_at else ""
        return format_html("{} <small>{}</small>", helpers.badge("In force", "bad"), end)

    def why(self, takedown: Takedown) -> str:
        return helpers.brief(takedown.note)

    def when(self, takedown: Takedown) -> str:
        return helpers.ago(takedown.created_at)
