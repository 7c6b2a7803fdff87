from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html

from fetcher import links
from fetcher.failures import Failure
from moderation import takedowns, targets
from moderation.admin import helpers
from moderation.admin.base import ReadOnlyAdmin
from moderation.admin.takedown_form import ask_to_take_down
from moderation.admin.takedowns import RESTORE, TAKE_DOWN, restore_all
from moderation.desk import pasted
from moderation.models import Reach
from previews import overrides
from previews.admin import link_page, refreshing, wording
from previews.models import Card
from previews.upkeep import coverage, search

REFRESH = "previews.change_card"


class FailureFilter(admin.SimpleListFilter):
    title = "problem"
    parameter_name = "failure"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Failure.choices()

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        """`failure__gt` repeats the partial index's condition, so that the index is used."""
        return queryset.filter(failure=self.value(), failure__gt="") if self.value() else queryset


@admin.register(Card)
class CardAdmin(ReadOnlyAdmin[Card]):
    list_display = ["card", "state", "language", "fetched"]
    list_filter = [FailureFilter]
    ordering = ["-checked_at"]
    search_fields = ["url"]
    search_help_text = "Paste a link, or type a site such as example.org."
    actions = ["refresh", "take_down", "restore"]

    def has_refresh_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(REFRESH)

    def has_take_down_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(TAKE_DOWN)

    def has_restore_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(RESTORE)

    def audit_subject(self, obj: Card) -> targets.Target:
        return targets.of_link(obj.url)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Card]:
        return super().get_queryset(request).defer("layers")

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("find/", guarded(link_page.find), name="previews_card_find"),
            path("refresh/", guarded(self.refresh_view), name="previews_refresh"),
            *super().get_urls(),
        ]

    def search(self, queryset: QuerySet[Card], text: str) -> QuerySet[Card]:
        target = pasted.guess(text)
        if target.reach != Reach.DOMAIN:
            return queryset & search.resembling(links.link_to(target.value))
        if target.host != target.domain:
            return queryset.filter(targets.on_host(target.host, "url"), domain=target.domain)
        leads_there = Q(final_domain=target.domain, final_domain__gt="")
        return queryset.filter(Q(domain=target.domain) | leads_there)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        helpers.require(request, "previews.view_card")
        if object_id.isalnum() and (card := Card.find(object_id)):
            return link_page.show(request, card.link, card)
        messages.warning(request, "That card is no longer stored.")
        return redirect(helpers.address("previews_card_find"))

    def refresh_view(self, request: HttpRequest) -> Any:
        """Refresh one link in all its languages."""
        helpers.require(request, REFRESH)
        if request.method != "POST":
            return helpers.not_sent(request, helpers.address("previews_card_changelist"))
        try:
            language = links.primary_language(request.POST.get("lang", ""))
            link = links.parse_link(request.POST.get("url", ""), language)
        except ValueError as error:
            raise BadRequest(str(error)) from None
        others = search.of_link(link).exclude(key=link.key)[: refreshing.MAX_AT_ONCE]
        chosen = [link, *(card.link for card in others)]
        return refreshing.refresh(request, chosen, lambda: link_page.address_of(link))

    @admin.action(description="Refresh", permissions=["refresh"])
    def refresh(self, request: HttpRequest, queryset: QuerySet[Card]) -> Any:
        chosen = [card.link for card in queryset[: refreshing.MAX_AT_ONCE + 1]]
        if 0 < len(chosen) <= refreshing.MAX_AT_ONCE:
            return refreshing.refresh(request, chosen, request.get_full_path)
        advice = "An operator can refresh a whole site with the refresh command."
        messages.error(request, f"Choose 1 to {refreshing.MAX_AT_ONCE} cards. {advice}")
        return None

    @admin.action(description="Take down…", permissions=["take_down"])
    def take_down(self, request: HttpRequest, queryset: QuerySet[Card]) -> HttpResponse:
        return ask_to_take_down(request, queryset.values_list("url", flat=True))

    @admin.action(description="Restore", permissions=["restore"])
    def restore(self, request: HttpRequest, queryset: QuerySet[Card]) -> None:
        """End the chosen links' own takedowns. Those of a prefix or site cover more, and stay."""
        covering = takedowns.covering([spot for card in queryset for spot in card.spots])
        restore_all(
            request, covering.filter(reach=Reach.URL), wanted=map(coverage.item_of, queryset)
        )

    def card(self, card: Card) -> str:
        title = helpers.brief(card.content.get("title") or "(no title)")
        onward = f" → {card.final_domain}" if card.final_domain else ""
        return format_html(
            "<bdi>{}</bdi><small>{}{}</small>", title, helpers.brief(card.url), onward
        )

    def state(self, card: Card) -> str:
        state = wording.state_of(card)
        reason = state.reason if card.failure else ""
        mark = helpers.badge("Overridden") if overrides.find(card.spots) else ""
        badge = helpers.badge(state.label, state.tone)
        return format_html("{} {}<small>{}</small>", badge, mark, reason)

    def fetched(self, card: Card) -> str:
        return helpers.ago(card.checked_at)
