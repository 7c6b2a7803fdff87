from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_list_or_404, get_object_or_404, redirect

from backends.web import long_poll
from fetcher import urls
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_TITLE
from fetcher.failures import Failure
from fetcher.links import Link
from imaging import images, public_urls
from imaging.models import Image, Purpose
from moderation import audit, targets
from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from moderation.models import Action
from previews import overrides
from previews.admin import link_page
from previews.models import Override

WAIT_SECONDS = 8
VALUES = ("title", "description", "image_url")


class OverrideForm(forms.Form):
    url = forms.CharField(label="Link")
    title = forms.CharField(max_length=MAX_TITLE, required=False)
    description = forms.CharField(
        max_length=MAX_DESCRIPTION, required=False, widget=forms.Textarea({"rows": 3})
    )
    image_url = forms.CharField(
        label="Image address", required=False, help_text="We fetch it, and serve our own copy."
    )
    note = forms.CharField(max_length=500, required=False, help_text="Why. Only staff see this.")

    def clean_url(self) -> Link:
        try:
            return link_page.link_in(self.cleaned_data["url"])
        except urls.InvalidURL as error:
            raise forms.ValidationError(str(error)) from None

    def clean_image_url(self) -> str:
        typed = targets.tidy(self.cleaned_data["image_url"])
        try:
            address = typed and urls.parse_typed(typed).href.partition("#")[0]
            return address and (public_urls.source_at(address) or address)
        except urls.InvalidURL as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(Override)
class OverrideAdmin(StaffAdmin[Override]):
    list_display = ["link", "new_title", "image", "changed"]
    ordering = ["-id"]
    search_fields = ["url", "title"]  # The table is small: every process mirrors it.

    def audit_subject(self, obj: Override) -> targets.Target:
        return targets.of_link(obj.url)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        helpers.require(request, "previews.add_override")
        return _edit(request, {"url": request.GET.get("url", "")})

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> Any:
        helpers.require(request, "previews.change_override")
        override = get_object_or_404(Override, pk=object_id if object_id.isdecimal() else 0)
        return _edit(request, {name: getattr(override, name) for name in ("url", *VALUES)})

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
        if override.image_failure:
            return helpers.badge(Failure(override.image_failure).label, "warn")
        return helpers.brief(override.image_url, 60)

    def changed(self, override: Override) -> str:
        return helpers.ago(override.updated_at)


def _edit(request: HttpRequest, initial: dict[str, str]) -> Any:
    """Show and save the form. Django's own view runs in a transaction, where no fetch may start."""
    form = OverrideForm(request.POST or None, initial=initial)
    if not form.is_valid():
        template = "admin/previews/override.html"
        return helpers.render(request, Override, template, "Override a card", form=form)
    link, note = form.cleaned_data["url"], form.cleaned_data["note"]
    values = {name: form.cleaned_data[name] for name in VALUES if form.cleaned_data[name]}
    if not values:
        return _remove(request, link, note)
    override = overrides.save(link, **values)
    changes = (f"{form[name].label}: {value}" for name, value in values.items())
    why = "; ".join(filter(None, (note, *changes)))
    audit.record(audit.staff_member(request), Action.OVERRIDE, targets.of_link(link.url), why)
    image = Image.find(images.key_of(override.image_url, Purpose.CARD))
    watches = [images.watch(image)] if image and not override.picture else []
    return long_poll.respond_after(request, watches, WAIT_SECONDS, lambda r: _show_outcome(r, link))


def _remove(request: HttpRequest, link: Link, note: str) -> HttpResponse:
    for override in overrides.of_link(link):
        overrides.remove(override)
        target = targets.of_link(link.url)
        audit.record(audit.staff_member(request), Action.END_OVERRIDE, target, note)
    messages.success(request, "The card shows the site's own values.")
    return redirect(helpers.address("previews_card_find", url=link.address))


def _show_outcome(request: HttpRequest, link: Link) -> HttpResponse:
    override = get_list_or_404(overrides.of_link(link))[0]
    overrides.adopt_image(override)
    if override.image_failure:
        cause = Failure(override.image_failure).label
        messages.warning(request, f"Saved, but the image could not be fetched. {cause}.")
    elif override.image_url and not override.picture:
        messages.warning(request, "Saved. The image is still on its way.")
    else:
        messages.success(request, "Saved. The override stays through every refresh.")
    return redirect(helpers.address("previews_card_find", url=link.address))
