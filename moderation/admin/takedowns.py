from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from fetcher.urls import InvalidURL
from moderation import audit, takedowns, targets
from moderation.admin import helpers
from moderation.admin.base import MAX_COUNT, ReadOnlyAdmin
from moderation.models import Category, Reach, Takedown

TAKE_DOWN, RESTORE = "moderation.add_takedown", "moderation.change_takedown"


class TakedownForm(forms.Form):
    addresses = forms.CharField(
        label="Links or sites",
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. For a prefix, shorten the link to the part that all share.",
    )
    reach = forms.ChoiceField(
        label="What goes", choices=Reach.choices, initial=Reach.URL, widget=forms.RadioSelect
    )
    category = forms.ChoiceField(
        choices=Category.choices, initial=Category.OTHER, help_text="Users may be shown this."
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

    def clean(self) -> None:
        lines = [
            each for each in self.cleaned_data.get("addresses", "").split("\n") if each.strip()
        ]
        self.targets: list[targets.Target] = []
        if len(lines) > MAX_COUNT:
            raise forms.ValidationError({"addresses": f"Give at most {MAX_COUNT:,} at a time."})
        for line in lines:
            try:
                self.targets.append(targets.parse(self.cleaned_data.get("reach", Reach.URL), line))
            except InvalidURL as error:
                self.add_error("addresses", f"{helpers.brief(line.strip())}: {error}")


def ask_to_take_down(request: HttpRequest, addresses: Iterable[str]) -> HttpResponse:
    """Show the takedown form for a list's action. The form returns to that list."""
    initial = {"addresses": "\n".join(dict.fromkeys(addresses)), "next": request.get_full_path()}
    return _form_page(request, TakedownForm(initial=initial))


def restore_all(request: HttpRequest, chosen: Iterable[Takedown], note: str = "") -> None:
    with transaction.atomic():
        actor = audit.staff_member(request)
        ended = [each for each in chosen if takedowns.restore(each, actor, note)]
    if ended:
        messages.success(request, f"Restored {_summary(ended)}.")
    else:
        messages.warning(request, "There was nothing to restore.")


class InForceFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("in_force", "In force"), ("restored", "Restored")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        state = self.value()
        return queryset.filter(restored_at__isnull=state == "in_force") if state else queryset


@admin.register(Takedown)
class TakedownAdmin(ReadOnlyAdmin[Takedown]):
    list_display = ["what", "reach", "category", "state", "why", "when"]
    list_filter = [InForceFilter]
    ordering = ["-id"]
    search_fields = ["target"]
    search_help_text = "Paste a link to see what covers it, or type a part of an address."
    actions = ["restore"]
    fields = ["covers", "reach", "category", "note", "state", "created_at"]
    change_form_template = "admin/moderation/takedown.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(TAKE_DOWN)

    def has_restore_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(RESTORE)

    def audit_subject(self, obj: Takedown) -> targets.Target:
        return targets.Target.of(obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.restore_view))
        return [path("<int:pk>/restore/", view, name="moderation_restore"), *super().get_urls()]

    def search(self, queryset: QuerySet[Takedown], text: str) -> QuerySet[Takedown]:
        """Scan the table, which is small enough for every process to mirror."""
        wanted = Q(target__icontains=text)
        with suppress(InvalidURL):
            link = targets.parse(Reach.URL, text)
            wanted |= Q(fingerprint=link.fingerprint) | Q(pk__in=takedowns.covering([link.spot]))
        return queryset.filter(wanted)

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        helpers.require(request, TAKE_DOWN)
        form = TakedownForm(request.POST or None, initial=request.GET.dict())
        if not form.is_valid():
            return _form_page(request, form)
        actor, given = audit.staff_member(request), form.cleaned_data
        with transaction.atomic():
            made = [
                takedowns.take_down(target, given["note"], actor, given["category"])
                for target in dict.fromkeys(form.targets)
            ]
        messages.success(request, f"Took down {_summary(made)}.")
        return helpers.go_back(request, helpers.address("moderation_takedown_changelist"))

    def restore_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        helpers.require(request, RESTORE)
        restore_all(request, [get_object_or_404(Takedown, pk=pk)], request.POST.get("note", ""))
        return helpers.go_back(request, helpers.address("moderation_takedown_changelist"))

    @admin.action(description="Restore", permissions=["restore"])
    def restore(self, request: HttpRequest, queryset: QuerySet[Takedown]) -> None:
        restore_all(request, queryset)

    def what(self, takedown: Takedown) -> str:
        return helpers.brief(targets.Target.of(takedown))

    def covers(self, takedown: Takedown) -> str:
        is_link = takedown.reach == Reach.URL
        return (
            helpers.link_to_card(takedown.target) if is_link else str(targets.Target.of(takedown))
        )

    def state(self, takedown: Takedown) -> str:
        return (
            helpers.badge("Restored") if takedown.restored_at else helpers.badge("In force", "bad")
        )

    def why(self, takedown: Takedown) -> str:
        return helpers.brief(takedown.note)

    def when(self, takedown: Takedown) -> str:
        return helpers.ago(takedown.created_at)


def _form_page(request: HttpRequest, form: TakedownForm) -> HttpResponse:
    return helpers.render(
        request, Takedown, "admin/moderation/take_down.html", "Take down", form=form
    )


def _summary(chosen: list[Takedown]) -> str:
    first, others = targets.Target.of(chosen[0]), len(chosen) - 1
    site = "the site " if first.reach == Reach.DOMAIN else ""
    return site + helpers.brief(first) + (f" and {others:,} more" if others else "")
