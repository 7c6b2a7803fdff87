from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import redirect

from fetcher import links, urls
from fetcher.links import Link
from moderation import targets
from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from moderation.desk import pasted
from previews import overrides
from previews.admin import override_form
from previews.models import Override


@admin.register(Override)
class OverrideAdmin(StaffAdmin[Override]):
    list_display = ["link", "new_title", "image", "changed"]
    ordering = ["-id"]
    search_fields = ["url", "title"]  # The table is small: every process mirrors it.

    def audit_subject(self, obj: Override) -> targets.Target:
        return targets.of_link(obj.url)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        helpers.require(request, "previews.add_override")
        link = _link_in(request.GET.get("url", ""))
        if request.method != "POST" and link and (own := overrides.own(link)):
            messages.info(request, "This link has an override already. Here it is.")
            return redirect(helpers.address("previews_override_change", own.pk))
        return override_form.view(request, None, link)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> Any:
        helpers.require(request, "previews.change_override")
        override = self.get_object(request, object_id)
        if override is None and request.method != "POST":  # A stale form still keeps its input.
            raise Http404
        return override_form.view(request, override)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Override], search_term: str
    ) -> tuple[QuerySet[Override], bool]:
        """Also finds the override that applies to a pasted link."""
        found, _ = super().get_search_results(request, queryset, search_term)
        link = _link_in(search_term)
        applying = overrides.applying(link) if link else None
        return found | queryset.filter(pk=applying.pk) if applying else found, False

    def delete_model(self, request: HttpRequest, obj: Override) -> None:
        overrides.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Override]) -> None:
        for override in queryset:
            overrides.remove(override)

    def link(self, override: Override) -> str:
        return helpers.brief(override.url)

    @admin.display(description="title")
    def new_title(self, override: Override) -> str:
        return helpers.brief(override.title)

    def image(self, override: Override) -> str:
        if refusal := overrides.refusal_of(override):
            return helpers.badge(refusal.cause.rstrip("."), "warn")
        return helpers.brief(override.image_url, 60)

    def changed(self, override: Override) -> str:
        return helpers.ago(override.updated_at)


def _link_in(text: str) -> Link | None:
    try:
        return links.parse_link(pasted.first(text))
    except urls.InvalidURL:
        return None
