"""The form of an override. It shows what is stored, and reports what users then get."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from backends.web import long_poll, snapshots
from fetcher import links, urls
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_TITLE
from fetcher.links import Link
from imaging import images, public_urls
from moderation import audit, blocklist, targets
from moderation.admin import helpers
from moderation.admin.stale_forms import SnapshotForm
from moderation.desk import pasted
from moderation.desk.outcomes import counted
from moderation.models import Action
from previews import overrides
from previews.models import Override
from previews.upkeep import search

WAIT_SECONDS = 8
VALUES = ("title", "description", "image_url")


class OverrideForm(SnapshotForm):
    url = forms.CharField(label="Link")
    title = forms.CharField(max_length=MAX_TITLE, required=False)
    description = forms.CharField(
        max_length=MAX_DESCRIPTION, required=False, widget=forms.Textarea({"rows": 3})
    )
    image_url = forms.CharField(
        label="Image address", required=False, help_text="We fetch it, and serve our own copy."
    )
    note = forms.CharField(max_length=500, required=False, help_text="Why. Only staff see this.")

    edited: Override | None = None

    def clean_url(self) -> str:
        try:
            return links.parse_link(pasted.only(self.cleaned_data["url"])).card_url
        except urls.InvalidURL as error:
            raise forms.ValidationError(str(error)) from None

    def clean_image_url(self) -> str:
        typed = self.cleaned_data["image_url"]
        try:
            address = typed and urls.parse_typed(pasted.only(typed)).href.partition("#")[0]
            return address and (public_urls.source_at(address) or address)
        except urls.InvalidURL as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> None:
        if self.errors:
            return
        link = links.link_to(self.cleaned_data["url"])
        if self.edited is None:
            self.edited = overrides.own(link)
            stored = _values(self.edited or overrides.applying(link))
            self.merge_with(stored, _values(None), _already_overridden)
            return
        if link.card_url != self.edited.url and overrides.own(link) not in (None, self.edited):
            raise forms.ValidationError({"url": "That link has an override. Change that one."})
        stored = _values(self.edited) | {"url": self.edited.url}
        self.merge_with(stored, stored)


def view(request: HttpRequest, edited: Override | None, link: Link | None = None) -> Any:
    """Show and save the form. Django's own view runs in a transaction, where no fetch may start."""
    inherited = overrides.applying(link) if link and not edited else None
    shown = _values(edited or inherited) | ({"url": edited.url} if edited else {})
    initial = {
        name: value and pasted.literal(value) for name, value in shown.items() if "url" in name
    }
    initial = (
        {"url": request.GET.get("url", ""), "snapshot": snapshots.take(shown)} | shown | initial
    )
    form = OverrideForm(request.POST or None, initial=initial)
    form.edited = edited
    if not form.is_valid():
        context = {"form": form, "inherited": inherited}
        template = "admin/previews/override.html"
        return helpers.render(request, Override, template, "Override a card", **context)
    if any(form.cleaned_data[name] for name in VALUES):
        return _save(request, form)
    return _remove(request, form)


def _save(request: HttpRequest, form: OverrideForm) -> Any:
    given, actor = form.cleaned_data, audit.staff_member(request)
    link, override = links.link_to(given["url"]), form.edited or Override()
    target = targets.of_link(link.url)
    former = targets.of_link(override.url) if override.pk else target
    overrides.update(override, link, **{name: given[name] for name in VALUES})
    if former.fingerprint != target.fingerprint:
        audit.record(actor, Action.END_OVERRIDE, former, "Moved to another link.")
    changes = (f"{form[name].label}: {given[name]}" for name in VALUES if given[name])
    audit.record(actor, Action.OVERRIDE, target, "; ".join(filter(None, (given["note"], *changes))))
    image = overrides.image_of([target.spot])
    watches = [images.watch(image)] if image else []
    return long_poll.respond_after(request, watches, WAIT_SECONDS, lambda r: _report_save(r, link))


def _report_save(request: HttpRequest, link: Link) -> HttpResponse:
    overrides.catch_up(filter(None, [overrides.image_of([targets.of_link(link.url).spot])]))
    if override := overrides.own(link):
        showing = sum(
            getattr(overrides.find(card.spots), "pk", None) == override.pk
            for card in search.within(targets.of_link(link.url))
            if not blocklist.find(card.spots)
        )
        if showing:
            messages.success(request, f"Saved. Users see it on {counted(showing, 'card')}.")
        else:
            messages.warning(request, "Saved. No card that users get shows it at present.")
        if refusal := overrides.refusal_of(override):
            messages.warning(request, f"The image could not be fetched or used. {refusal.cause}")
        elif override.image_url and not override.picture:
            messages.warning(request, "The image is still on its way.")
    return _to_card(link)


def _remove(request: HttpRequest, form: OverrideForm) -> HttpResponse:
    link = links.link_to(form.edited.url if form.edited else form.cleaned_data["url"])
    own = {form.edited, *overrides.of_link(link)} if form.edited else set()
    for override in own:
        overrides.remove(override)
        actor, note = audit.staff_member(request), form.cleaned_data["note"]
        audit.record(actor, Action.END_OVERRIDE, targets.of_link(link.url), note)
    done = "Removed the override." if own else "This link has no override to remove."
    if other := overrides.applying(link):
        messages.warning(request, f"{done} The override of {helpers.brief(other)} still applies.")
    else:
        level = messages.SUCCESS if own else messages.WARNING
        messages.add_message(request, level, f"{done} The card shows the site's own values.")
    return _to_card(link)


def _to_card(link: Link) -> HttpResponse:
    return redirect(helpers.address_of_card(link.address))


def _values(override: Override | None) -> dict[str, str]:
    return {name: getattr(override, name, "") for name in VALUES}


def _already_overridden(changes: Iterable[str]) -> str:
    return (
        f"Nothing was saved: this card has an override, which sets the {'; '.join(changes)}. "
        "Save again to replace that with yours."
    )
