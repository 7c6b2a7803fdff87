from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ada_url import URL
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from fetcher import urls
from moderation import blocklist
from moderation import targets as staff_targets
from moderation.admin.base import StaffAdmin
from moderation.models import Action
from shortlinks import destinations, hosts, links, qr
from shortlinks.admin import chart
from shortlinks.admin.forms import CARD_FIELDS, LinkForm
from shortlinks.codes import syntax
from shortlinks.models import ShortLink

SETTINGS = ("url", "title", "tags", "expires_at", "pinned", "forward_query")
OWN_CARD = "Own card, in place of the target's"


@admin.register(ShortLink)
class ShortLinkAdmin(StaffAdmin[ShortLink]):
    form = LinkForm
    list_display = ["path", "target", "account", "people", "state", "created"]
    list_filter = ["account"]
    list_select_related = ["account"]
    ordering = ["-id"]
    search_fields = ["code"]
    search_help_text = (
        "A short link or code. Other text is looked for in every link, which is slow."
    )
    actions = ["pin", "unpin"]

    class Media:
        css = {"all": ["shortlinks/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[ShortLink]:
        return ShortLink.objects.live().with_clicks().order_by("-id")

    def get_search_results(
        self, request: HttpRequest, queryset: Any, search_term: str
    ) -> tuple[QuerySet[ShortLink], bool]:
        if not (text := search_term.replace("\0", "").strip()):
            return queryset, False
        named = queryset.filter(code__in=syntax.candidates(text))
        with suppress(urls.InvalidURL):
            if place := hosts.locate(urls.parse_typed(text)):
                codes = syntax.candidates(place[1].rstrip("+"))
                return queryset.filter(domain=place[0], code__in=codes), False
        return (named if named.exists() else queryset.mentioning(text)), False

    def get_fieldsets(self, request: HttpRequest, obj: ShortLink | None = None) -> Any:
        if obj is None:
            fields = ["account", "domain", "code", *SETTINGS]
            return [(None, {"fields": fields}), (OWN_CARD, {"fields": CARD_FIELDS})]
        return [
            (None, {"fields": ["short_link", "account", "state", "created_at", "chart"]}),
            ("Settings", {"fields": SETTINGS}),
            (OWN_CARD, {"fields": [*CARD_FIELDS, "image_copy"]}),
            ("For print", {"fields": ["qr_code"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: ShortLink | None = None) -> Any:
        shown = ["short_link", "account", "state", "created_at", "chart", "image_copy", "qr_code"]
        return shown if obj else []

    def save_model(self, request: HttpRequest, obj: ShortLink, form: Any, change: bool) -> None:
        if change:
            links.edit(obj.pk, form.wishes)
        else:
            obj.pk = links.create(form.cleaned_data["account"], **form.wishes).pk
        obj.refresh_from_db()

    def delete_model(self, request: HttpRequest, obj: ShortLink) -> None:
        links.delete(ShortLink.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[ShortLink]) -> None:
        links.delete(queryset)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [str(link) for link in objs], {"short links": len(objs)}, set(), []

    def audit_subject(self, obj: ShortLink) -> staff_targets.Target:
        """The target, so that an erasure finds the entry. The short link is in the note."""
        return staff_targets.of_link(URL(obj.url).href)

    def log_addition(self, request: HttpRequest, obj: ShortLink, message: Any) -> Any:
        super().log_addition(request, obj, f"{obj} {message}")

    def log_change(self, request: HttpRequest, obj: ShortLink, message: Any) -> Any:
        super().log_change(request, obj, f"{obj} {message}")

    def log_deletions(self, request: HttpRequest, queryset: Iterable[ShortLink]) -> Any:
        for link in queryset:
            self._record(request, Action.DELETE, link, link)

    @admin.action(description="Pin, to keep though nobody opens them", permissions=["change"])
    def pin(self, request: HttpRequest, queryset: QuerySet[ShortLink]) -> None:
        self._set_pinned(request, queryset, pinned=True)

    @admin.action(description="Unpin", permissions=["change"])
    def unpin(self, request: HttpRequest, queryset: QuerySet[ShortLink]) -> None:
        self._set_pinned(request, queryset, pinned=False)

    def _set_pinned(
        self, request: HttpRequest, chosen: QuerySet[ShortLink], *, pinned: bool
    ) -> None:
        for link in chosen:
            links.edit(link.pk, {"pinned": pinned})
            self.log_change(request, link, f"Pinned: {pinned}")
        self.message_user(request, f"{'Pinned' if pinned else 'Unpinned'}: {len(chosen)}.")

    @admin.display(description="Link")
    def path(self, link: ShortLink) -> str:
        return f"{link.domain or '/s'}/{link.code}"

    def short_link(self, link: ShortLink) -> SafeString:
        return format_html('{0} (<a href="{0}+">see its card</a>)', link.short_url)

    def target(self, link: ShortLink) -> SafeString:
        shown = (Truncator(text).chars(70) for text in (link.url, link.title))
        return format_html("{}<small>{}</small>", *shown)

    def created(self, link: ShortLink) -> str:
        return link.created_at.date().isoformat()

    @admin.display(description="Clicks")
    def people(self, link: ShortLink) -> str:
        return f"{link.clicks:,}"

    def state(self, link: ShortLink) -> str:
        if blocklist.find([destinations.spot(link.url), hosts.spot_of(link.name)]):
            return "Taken down"
        if link.expires_at and link.expires_at <= timezone.now():
            return "Expired"
        return "Idle, to be removed" if link.idle_since else "Pinned" if link.pinned else "Live"

    @admin.display(description="Clicks")
    def chart(self, link: ShortLink) -> SafeString:
        return chart.render(link)

    @admin.display(description="Our copy")
    def image_copy(self, link: ShortLink) -> str:
        if link.card_picture:
            return format_html(
                '<img src="{}" width="240" alt="">', link.card_picture["image"]["url"]
            )
        return "On its way" if link.awaited_image else link.card_image_failure or "-"

    @admin.display(description="QR code")
    def qr_code(self, link: ShortLink) -> SafeString:
        return SafeString(qr.svg(link).decode())  # Safe: the SVG holds only paths, and no text.
