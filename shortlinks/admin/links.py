from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, re_path
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from backends.web.problems import Problem
from fetcher.failures import Failure
from moderation import audit, blocklist
from moderation import targets as staff_targets
from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from shortlinks import destinations, links, qr
from shortlinks.admin import chart
from shortlinks.admin.forms import LinkForm
from shortlinks.editing import history
from shortlinks.editing.forms import CARD_FIELDS
from shortlinks.models import ShortLink, State

SETTINGS = ("url", "title", "tags", "pinned", "forward_query", "merge_query")
LIMITS = ("starts_at", "expires_at", "max_visits", "fallback_url")
OWN_CARD = "Own card, in place of the target's"
TONES = {State.LIVE: "good", State.TAKEN_DOWN: "bad", State.IDLE: "warn"}


@admin.register(ShortLink)
class ShortLinkAdmin(StaffAdmin[ShortLink]):
    """Saves through `links`, which writes the audit trail, so the `log_` methods do nothing."""

    form = LinkForm
    list_display = ["path", "target", "account", "people", "state", "created"]
    list_filter = ["account"]
    list_select_related = ["account"]
    ordering = ["-id"]
    search_fields = ["code"]
    search_help_text = "A short link, or words of its code, target, title or tags."
    actions = ["pin", "unpin"]

    class Media:
        css = {"all": ["shortlinks/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[ShortLink]:
        return ShortLink.objects.live().with_clicks().order_by("-id")

    def get_search_results(
        self, request: HttpRequest, queryset: Any, search_term: str
    ) -> tuple[QuerySet[ShortLink], bool]:
        return queryset.mentioning(search_term), False

    def get_urls(self) -> list[URLPattern]:
        download = self.admin_site.admin_view(self.download_qr_code)
        route = r"^(?P<object_id>\d{1,18})/qr\.(?P<kind>svg|png)$"
        return [re_path(route, download, name="shortlinks_shortlink_qr"), *super().get_urls()]

    def download_qr_code(self, request: HttpRequest, object_id: str, kind: str) -> HttpResponse:
        link = self.get_object(request, object_id)
        if link is None or not self.has_view_or_change_permission(request, link):
            raise Http404
        return qr.download(link, kind, size=1024)

    def get_form(
        self,
        request: HttpRequest,
        obj: ShortLink | None = None,
        change: bool = False,
        **kwargs: Any,
    ) -> Any:
        return type("LinkForm", (LinkForm,), {"host": request.get_host()})

    def get_fieldsets(self, request: HttpRequest, obj: ShortLink | None = None) -> Any:
        if obj is None:
            first, last = ["account", "domain", "code", *SETTINGS, "reuse", "token"], []
            access = ["disabled", *LIMITS, "password"]
        else:
            first, last = list(SETTINGS), ["image_copy"]
            access = ["enabled", *LIMITS, "protected"]
            if self.has_change_permission(request, obj):
                first.append("snapshot")
                access = ["disabled", *LIMITS, "password"] + ["remove_password"] * obj.has_password
        settings = [
            ("Settings", {"fields": first}),
            ("When it opens, and for whom", {"fields": access}),
            ("Other targets", {"fields": ["rules", "split"]}),
            (OWN_CARD, {"fields": [*CARD_FIELDS, *last]}),
        ]
        about = (None, {"fields": ["short_link", "account", "standing", "created_at", "chart"]})
        return [about, *settings, ("For print", {"fields": ["qr_code"]})] if obj else settings

    def get_readonly_fields(self, request: HttpRequest, obj: ShortLink | None = None) -> Any:
        shown = "short_link account standing created_at chart image_copy qr_code".split()
        return shown if obj else []

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Problem as refusal:  # Another's change came between validating and saving.
            self.message_user(request, refusal.detail, messages.ERROR)
            return redirect(request.get_full_path())

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> ShortLink:
        link: ShortLink = form.save_link(audit.staff_member(request))
        return link

    def save_model(self, request: HttpRequest, obj: ShortLink, form: Any, change: bool) -> None:
        """`save_form` has saved it."""

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """A link has nothing related to save."""

    def response_add(self, request: HttpRequest, obj: ShortLink, *args: Any, **kwargs: Any) -> Any:
        if not obj.is_reused:
            return super().response_add(request, obj, *args, **kwargs)
        self.message_user(request, f"No link was made, because {obj} is the same.", messages.INFO)
        return redirect(helpers.address("shortlinks_shortlink_change", obj.pk))

    def delete_model(self, request: HttpRequest, obj: ShortLink) -> None:
        self.delete_queryset(request, ShortLink.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[ShortLink]) -> None:
        links.delete(queryset, audit.staff_member(request))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [str(link) for link in objs], {"short links": len(objs)}, set(), []

    def audit_subject(self, obj: ShortLink) -> staff_targets.Target:
        return history.address_of(obj)

    def log_addition(self, request: HttpRequest, obj: ShortLink, message: Any) -> Any:
        return None

    def log_change(self, request: HttpRequest, obj: ShortLink, message: Any) -> Any:
        return None

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        return None

    @admin.action(description="Pin, to keep though nobody opens them", permissions=["change"])
    def pin(self, request: HttpRequest, queryset: QuerySet[ShortLink]) -> None:
        self._set_pinned(request, queryset, pinned=True)

    @admin.action(description="Unpin", permissions=["change"])
    def unpin(self, request: HttpRequest, queryset: QuerySet[ShortLink]) -> None:
        self._set_pinned(request, queryset, pinned=False)

    def _set_pinned(
        self, request: HttpRequest, chosen: QuerySet[ShortLink], *, pinned: bool
    ) -> None:
        actor = audit.staff_member(request)
        changed = links.edit_many(
            chosen.exclude(pinned=pinned), lambda _: {"pinned": pinned}, actor
        )
        self.message_user(request, f"{'Pinned' if pinned else 'Unpinned'}: {len(changed)}.")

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
        state = link.state
        label = "Pinned" if state == State.LIVE and link.pinned else state.label
        return helpers.badge(label, TONES.get(state, ""))

    @admin.display(description="State")
    def standing(self, link: ShortLink) -> str:
        blocks = ((url, link.block_of(url)) for url in link.targets)
        notes = [_why_stopped(url, block) for url, block in blocks if block]
        if link.max_visits:
            notes.append(f"{link.visits_used:,} of {link.max_visits:,} visits used.")
        return format_html("{}{}", self.state(link), format_html_join("", "<br>{}", zip(notes)))

    @admin.display(description="Password", boolean=True)
    def protected(self, link: ShortLink) -> bool:
        return link.has_password

    @admin.display(description="Clicks")
    def chart(self, link: ShortLink) -> SafeString:
        return chart.render(link)

    @admin.display(description="Our copy")
    def image_copy(self, link: ShortLink) -> str:
        if link.card_picture:
            return format_html(
                '<img src="{}" width="240" alt="">', link.card_picture["image"]["url"]
            )
        if link.card_image_failure:
            return f"{Failure(link.card_image_failure).label}. Save to try again."
        return "On its way" if link.awaited_image else "-"

    @admin.display(description="QR code")
    def qr_code(self, link: ShortLink) -> SafeString:
        files = (
            (helpers.address("shortlinks_shortlink_qr", link.pk, k), k.upper())
            for k in qr.CONTENT_TYPES
        )
        return format_html(
            "{}<div>{}</div>",
            SafeString(qr.svg(link).decode()),  # Safe: the SVG holds only paths, and no text.
            format_html_join(" ", '<a class="act second" href="{}">Download {}</a>', files),
        )


def _why_stopped(url: str, block: blocklist.Block) -> str:
    verdict = f"On the block list {block.list_name}" if block.list_name else "Taken down"
    is_direct = blocklist.find([destinations.spot(url)])
    return f"{verdict}: {url}" if is_direct else f"{verdict}: {block.target}, where {url} redirects"
