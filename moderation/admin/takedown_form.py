"""The form for takedowns, which shows what they cover before it makes them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from backends.errors import InvalidInput
from fetcher.links import digest
from fetcher.urls import InvalidURL
from moderation import audit, takedowns
from moderation.admin import helpers
from moderation.admin.base import MAX_COUNT
from moderation.desk import coverage, outcomes, pasted
from moderation.models import Category, Reach, Takedown
from moderation.targets import Target

TARGETS_SHOWN, ITEMS_SHOWN = 20, 5
MAX_QUERY_LENGTH = 2000


class TargetsForm(forms.Form):
    addresses = forms.CharField(
        label="Links or sites",
        widget=forms.Textarea({"rows": 3}),
        help_text="Paste them as you got them. For a prefix, give the part that all links share.",
    )
    reach = forms.ChoiceField(
        label="What goes", choices=Reach.choices, initial=Reach.URL, widget=forms.RadioSelect
    )

    targets: list[Target]  # Set by `clean`.

    def clean(self) -> None:
        reach = self.cleaned_data.get("reach", Reach.URL)
        text = self.cleaned_data.get("addresses", "")
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        named: list[Target] = []
        self.targets = []
        for line in lines[: MAX_COUNT + 1]:
            try:
                named += pasted.targets_in(reach, line)
            except InvalidURL as error:
                self.add_error("addresses", f"{helpers.brief(line)}: {error}")
            if max(len(lines), len(named)) > MAX_COUNT:
                raise forms.ValidationError({"addresses": f"Give at most {MAX_COUNT:,} at a time."})
        spellings = (each for target in named for each in coverage.with_spellings(target))
        self.targets = [] if "addresses" in self.errors else list(dict.fromkeys(spellings))


class TakedownForm(TargetsForm):
    category = forms.ChoiceField(
        choices=Category.choices, initial=Category.OTHER, help_text="Users may be shown this."
    )
    expires_at = forms.DateTimeField(
        label="Ends at",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
        help_text="In UTC. Leave it empty for no end.",
    )
    replaces = forms.BooleanField(
        label="Also apply these terms to what is down already",
        label_suffix="",
        required=False,
    )
    note = forms.CharField(
        widget=forms.Textarea({"rows": 2}), help_text="Why. Only staff see this."
    )
    next = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_note(self) -> str:
        try:
            return takedowns.checked_note(self.cleaned_data["note"])
        except takedowns.InvalidNote as error:
            raise forms.ValidationError(str(error)) from None

    def clean_expires_at(self) -> datetime | None:
        try:
            return takedowns.checked_end(self.cleaned_data["expires_at"])
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None


def view(request: HttpRequest) -> HttpResponse:
    """A page's form says which targets it showed. Others are shown before they are taken down."""
    if request.method != "POST" or "preview" in request.POST:
        return _page(request, TakedownForm(initial=(request.POST or request.GET).dict()))
    form = TakedownForm(request.POST)
    if not form.is_valid():
        return _page(request, form)
    if request.POST.get("shown") not in (None, _mark(form.targets)):
        return _page(request, form, is_unconfirmed=True)
    order = outcomes.Order(**{name: form.cleaned_data[name] for name in outcomes.Order._fields})
    helpers.tell(request, outcomes.take_down(form.targets, order, audit.staff_member(request)))
    return helpers.go_back(request, helpers.address("moderation_takedown_changelist"))


def ask_to_take_down(request: HttpRequest, addresses: Iterable[str]) -> HttpResponse:
    """Show the takedown form for a list's action. The form returns to that list."""
    text = "\n".join(map(pasted.literal, dict.fromkeys(addresses)))
    initial = {"addresses": text, "next": request.get_full_path()}
    return _page(request, TakedownForm(initial=initial))


def _page(request: HttpRequest, form: TakedownForm, **context: Any) -> HttpResponse:
    given = {name: form[name].value() or "" for name in ("addresses", "reach", "next")}
    chosen = TargetsForm(given) if not form.is_bound else form
    chosen.is_valid()
    # The query brings the form back after a sign-in that had expired.
    action = helpers.address("moderation_takedown_add", **given)
    context |= {
        "form": form,
        "action": action if len(action) <= MAX_QUERY_LENGTH else action.partition("?")[0],
        "shown": _mark(chosen.targets),
        "preview": _preview(chosen.targets) if chosen.targets else None,
        "complaints": chosen.errors.get("addresses") if given["addresses"] else None,
    }
    template = "admin/moderation/take_down.html"
    return helpers.render(request, Takedown, template, "Take down", **context)


def _preview(chosen: list[Target]) -> dict[str, Any]:
    found = coverage.survey(chosen)
    groups = sorted(outcomes.items_by_target(chosen, found).items(), key=lambda g: bool(g[1]))
    rows = [
        {
            "target": outcomes.summary([target]),
            "amounts": outcomes.amounts(items),
            "addresses": list(dict.fromkeys(item.address for item in items))[:ITEMS_SHOWN],
            "reason": coverage.reason_for(target),
        }
        for target, items in groups[:TARGETS_SHOWN]
    ]
    return {
        "total": outcomes.in_words(found),
        "is_empty": not found.items,
        "rows": rows,
        "others": len(groups) - len(rows),
        "hints": outcomes.front_page_hints(chosen),
    }


def _mark(chosen: list[Target]) -> str:
    return digest(repr([(str(each.reach), each.value) for each in chosen]))
