"""The admin of subscribed block lists, and of the exemptions from them."""

import string
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AdminRadioSelect
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html

from backends.errors import InvalidInput
from fetcher import urls
from moderation import blocklist
from moderation.admin import helpers
from moderation.admin.accounts import OwnEditsForm
from moderation.admin.base import StaffAdmin
from moderation.admin.fields import SpanField
from moderation.desk import pasted
from moderation.models import Exemption, Reach, Subscription
from moderation.subscriptions import manage
from moderation.targets import Target

_UNESCAPED = string.punctuation.replace("%", "").replace("#", "")


class SubscriptionForm(OwnEditsForm):
    class Meta:
        field_classes = {"interval": SpanField}
        widgets = {"source": forms.TextInput({"class": "vLargeTextField"})}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if (other := manage.called(name)) and other.pk != self.instance.pk:
            raise forms.ValidationError(f"There is a list called {other} already.")
        return name

    def clean_source(self) -> str:
        """Only the command subscribes to a file, or staff could have any file of ours read."""
        source: str = self.cleaned_data["source"]
        if source == self.instance.source:
            return source
        if source.lower().startswith(("/", "file:")):
            raise forms.ValidationError("Give a URL. For a file, run `linkcard block_list add`.")
        try:
            return manage.source_of(urls.parse_typed(source).href)
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(Subscription)
class SubscriptionAdmin(StaffAdmin[Subscription]):
    FACTS = ["state", "holds", "synced_at", "changed_at", "due_at"]

    form = SubscriptionForm
    list_display = ["name", "category", "origin", "holds", "state"]
    ordering = ["name"]
    actions = ["sync"]
    readonly_fields = ["origin", *FACTS]

    def get_fields(self, request: HttpRequest, obj: Subscription | None = None) -> Any:
        # The URL may hold the publisher's key, so who only looks sees its host.
        source = "source" if obj is None or self.has_change_permission(request) else "origin"
        return ["name", source, "category", "interval", *(self.FACTS if obj else [])]

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        message = super().construct_change_message(request, form, formsets, add)
        return message.replace(form.instance.source, form.instance.origin)

    def save_model(self, request: HttpRequest, obj: Subscription, form: Any, change: bool) -> None:
        manage.save(obj)
        messages.info(request, "It is synced within a minute. Reload the page to see the result.")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Name what is unblocked, and not the rows that hold it."""
        return [f"{each}: unblocks {each.contents}" for each in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Subscription) -> None:
        manage.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[Subscription]) -> None:
        for subscription in queryset:
            manage.remove(subscription)

    @admin.action(description="Sync now", permissions=["change"])
    def sync(self, request: HttpRequest, queryset: QuerySet[Subscription]) -> None:
        queryset.update(due_at=timezone.now())
        messages.info(
            request, "The sync starts within a minute. Reload the page to see its result."
        )

    @admin.display(description="from")
    def origin(self, subscription: Subscription) -> str:
        return helpers.brief(subscription.origin)

    @admin.display(description="in force")
    def holds(self, subscription: Subscription) -> str:
        return subscription.contents if subscription.synced_at else "Nothing"

    def state(self, subscription: Subscription) -> str:
        synced = subscription.synced_at and helpers.ago(subscription.synced_at)
        if subscription.failure:
            kept = format_html("The list from {} stays in force.", synced) if synced else ""
            badge = helpers.badge("Failing", "bad")
            return format_html("{} <small>{} {}</small>", badge, subscription.failure, kept)
        if not synced:
            return helpers.badge("Not synced yet", "warn")
        return format_html("{} <small>{}</small>", helpers.badge("Synced", "good"), synced)


class ExemptionForm(forms.ModelForm):  # type: ignore[type-arg]
    reach = forms.ChoiceField(
        label="Exempt",
        choices=Reach.choices,
        initial=Reach.URL,
        widget=AdminRadioSelect({"class": "radiolist"}),
    )
    target = forms.CharField(
        label="Link or site",
        widget=forms.TextInput({"class": "vLargeTextField"}),
        help_text="No block list will apply to it. Takedowns still do.",
    )
    note = forms.CharField(label="Why", max_length=2000, widget=forms.Textarea({"rows": 2}))

    def clean(self) -> None:
        given = self.cleaned_data
        if not given.keys() >= {"reach", "target"}:
            return
        try:
            target = pasted.target_in(given["reach"], given["target"])
        except InvalidInput as error:
            raise forms.ValidationError({"target": str(error)}) from None
        if Exemption.objects.filter(reach=target.reach, fingerprint=target.fingerprint).exists():
            raise forms.ValidationError({"target": f"{target} is exempt already."})
        given["target"] = target.value


@admin.register(Exemption)
class ExemptionAdmin(StaffAdmin[Exemption]):
    form = ExemptionForm
    list_display = ["link", "reach", "why", "created_at"]
    ordering = ["-id"]
    search_fields = ["target"]
    fields = ["target", "reach", "note"]

    def has_change_permission(self, request: HttpRequest, obj: Exemption | None = None) -> bool:
        return False

    def audit_subject(self, obj: Exemption) -> Target:
        return Target(obj.reach, obj.target)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """A card's page sends its match keys, since the listed one may be a redirect."""
        initial: dict[str, Any] = super().get_changeform_initial_data(request)
        for spot in request.GET.getlist("spot"):
            if (block := blocklist.find([spot])) and block.list_name:
                # A match key holds each byte of its path as one Latin-1 character.
                path = quote(spot, _UNESCAPED, "latin-1", "replace")
                return initial | {"target": f"https://{path}"}
        return initial

    def save_model(self, request: HttpRequest, obj: Exemption, form: Any, change: bool) -> None:
        obj.pk = manage.exempt(self.audit_subject(obj), obj.note)[0].pk

    def response_add(
        self, request: HttpRequest, obj: Exemption, post_url_continue: str | None = None
    ) -> HttpResponse:
        target, blocks = self.audit_subject(obj), blocklist.current()
        spot = target.spot
        if any(block.takedown_id for block in blocks.matches([spot])):
            messages.warning(request, f"{target} is exempt from lists, but a takedown still holds.")
        elif found := next(blocks.lists.matches(spot, target.host), None):
            messages.success(
                request, f"Exempted {target}. The list {found[0]} no longer blocks it."
            )
        else:
            messages.info(
                request, f"Exempted {target}. No list names this very address at present."
            )
        if "_addanother" in request.POST:
            return redirect(request.path)
        return helpers.go_back(request, helpers.address("moderation_exemption_changelist"))

    def delete_model(self, request: HttpRequest, obj: Exemption) -> None:
        manage.end_exemption(obj)

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[Exemption]) -> None:
        for exemption in queryset:
            manage.end_exemption(exemption)

    @admin.display(description="link or site")
    def link(self, exemption: Exemption) -> str:
        return helpers.brief(self.audit_subject(exemption))

    def why(self, exemption: Exemption) -> str:
        return helpers.brief(exemption.note)
