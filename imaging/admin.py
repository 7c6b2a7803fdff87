from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.html import format_html, format_html_join

from fetcher import urls
from fetcher.failures import describe
from imaging import images, public_urls, references, refusals, storage
from imaging.models import Image, Purpose
from moderation import blocklist, targets
from moderation.admin import helpers
from moderation.admin.base import ReadOnlyAdmin
from moderation.admin.takedown_form import ask_to_take_down
from moderation.admin.takedowns import TAKE_DOWN
from moderation.desk import coverage, pasted

NAMERS_SHOWN = 10
NAMERS_CHECKED = 100
BLURRED = '<label class="sensitive"><input type="checkbox"> Show the sensitive picture {}</label>'


def copy_address(key: str) -> str:
    """The staff-only URL of an image's copy. It also serves an image that is taken down."""
    return helpers.address("imaging_image_copy", key)


@admin.register(Image)
class ImageAdmin(ReadOnlyAdmin[Image]):
    list_display = ["origin", "purpose", "dimensions", "state"]
    ordering = ["-sweep_after"]
    search_fields = ["source"]
    search_help_text = "Paste an image's address: ours, or the original."
    actions = ["take_down"]
    fields = ["copy", "source", "state", "dimensions", "checked_at", "shown_on"]
    change_form_template = "admin/imaging/image.html"

    def has_take_down_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(TAKE_DOWN)

    def audit_subject(self, obj: Image) -> targets.Target:
        return targets.of_link(obj.source)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.copy_view)
        return [path("<slug:key>/copy/", view, name="imaging_image_copy"), *super().get_urls()]

    def search(self, queryset: QuerySet[Image], text: str) -> QuerySet[Image]:
        address = urls.parse_typed(pasted.first(text)).href
        source = public_urls.source_at(address) or address
        return queryset.filter(key__in=[images.key_of(source, purpose) for purpose in Purpose])

    def copy_view(self, request: HttpRequest, key: str) -> HttpResponse:
        helpers.require(request, "imaging.view_image")
        image = get_object_or_404(Image, key=key, is_stored=True)
        data = storage.read(image.key, image.digest)
        if data is None:
            raise Http404
        return HttpResponse(data, storage.CONTENT_TYPES["webp"])

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        image = context["original"]
        context |= helpers.blocks_of(image.source, refusals.blocked_spots(image))
        context["is_down_itself"] = blocklist.find(image.spots) is not None
        context["pasted"] = pasted.literal(image.source)
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.action(description="Take down, and leave the cards…", permissions=["take_down"])
    def take_down(self, request: HttpRequest, queryset: QuerySet[Image]) -> HttpResponse:
        return ask_to_take_down(request, queryset.values_list("source", flat=True))

    def origin(self, image: Image) -> str:
        return helpers.brief(image.source)

    def dimensions(self, image: Image) -> str:
        return f"{image.width} × {image.height}" if image.width else ""

    def outcome(self, image: Image) -> str:
        if image.failure:
            return helpers.badge(describe(image.failure, image.http_status).rstrip("."), "warn")
        return helpers.badge("Stored" if image.is_stored else "Fetched when it is asked for")

    def state(self, image: Image) -> str:
        is_withheld = references.is_withheld(image)
        return helpers.badge("Taken down", "bad") if is_withheld else self.outcome(image)

    def copy(self, image: Image) -> str:
        tag = format_html('<img class="copy" src="{}" alt="Our copy">', copy_address(image.key))
        if not image.is_stored:
            return "There is none."
        users = image.namings.order_by("-id").values_list("namer", flat=True)[:NAMERS_CHECKED]
        return format_html(BLURRED, tag) if coverage.is_sensitive(list(users)) else tag

    def shown_on(self, image: Image) -> str:
        newest = image.namings.filter(is_current=True).order_by("-id")[:NAMERS_SHOWN]
        spots = (reference.spots[0].strip() for reference in newest)
        return format_html_join("", "<div>{}</div>", ((helpers.link_to_card(s),) for s in spots))
