import secrets
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from backends.errors import InvalidInput
from moderation import audit
from moderation.accounts import keys
from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from moderation.admin.fields import SpanField
from moderation.models import Account, ApiKey, Scope


class OwnEditsForm(forms.ModelForm):  # type: ignore[type-arg]
    """Sends back the values that it was opened with, so that it undoes nobody else's edit."""

    def full_clean(self) -> None:
        """Django calls this before it validates or renders the form."""
        for name, field in self.fields.items():
            was_sent = not self.is_bound or self.add_initial_prefix(name) in self.data
            field.show_hidden_initial = was_sent and self.instance.pk is not None
        super().full_clean()

    def clean(self) -> None:
        super().clean()
        for name, field in self.fields.items():
            if not (field.show_hidden_initial and name in self.cleaned_data):
                continue
            stored = self.initial.get(name)
            shown = field.hidden_widget().value_from_datadict(
                self.data, self.files, self.add_initial_prefix(name)
            )
            if name not in self.changed_data:
                self.cleaned_data[name] = stored
            elif field.has_changed(stored, shown) and field.has_changed(stored, self[name].data):
                self.add_error(
                    name, "Somebody else has changed this meanwhile. Open the page again."
                )


class AccountForm(OwnEditsForm):
    class Meta:
        field_classes = {"max_card_age": SpanField}


class KeyForm(OwnEditsForm):
    scopes = forms.MultipleChoiceField(
        label="It may",
        choices=Scope.choices,
        initial=[scope.value for scope in keys.DEFAULT_SCOPES],
        widget=forms.CheckboxSelectMultiple,
    )


class NewKeyForm(KeyForm):
    # A double click and a reload repeat it.
    token = forms.CharField(required=False, initial=secrets.token_hex, widget=forms.HiddenInput)


@admin.register(Account)
class AccountAdmin(StaffAdmin[Account]):
    form = AccountForm
    list_display = [
        "name",
        "fetches_per_minute",
        "end_user_fetches_per_minute",
        "its_keys",
        "its_usage",
    ]
    ordering = ["name"]
    search_fields = ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Account | None = None) -> bool:
        return False  # It owns short links. Revoking its keys shuts it out.

    @admin.display(description="keys")
    def its_keys(self, account: Account) -> str:
        keys_page = helpers.address("moderation_apikey_changelist", account=str(account.pk))
        return helpers.link(keys_page, "Keys")

    @admin.display(description="usage")
    def its_usage(self, account: Account) -> str:
        days = helpers.address("moderation_dailyusage_changelist", account=str(account.pk))
        return helpers.link(days, "Usage")


@admin.register(ApiKey)
class KeyAdmin(StaffAdmin[ApiKey]):
    form = KeyForm
    list_display = ["__str__", "account", "may", "state", "created_at"]
    list_select_related = ["account"]
    lookups = ("account",)
    ordering = ["-id"]
    actions = ["revoke"]
    change_form_template = "admin/moderation/key_form.html"

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> Any:
        if obj is None:
            return []
        return ["account", "state", "may", "created_at", "revoked_at"]

    def get_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> Any:
        if obj is None:
            return ["account", "scopes", "token"]
        last = ["revoked_at", "may"] if obj.revoked_at else ["scopes"]
        return ["account", "state", "created_at", *last]

    def get_form(
        self, request: HttpRequest, obj: ApiKey | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        return super().get_form(request, obj, change, form=KeyForm if obj else NewKeyForm, **kwargs)

    def has_change_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.revoked_at)

    def audit_subject(self, obj: ApiKey) -> str:
        return f"{obj} of {obj.account}"

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Create a key and show it in this response alone: in no cookie, session or log."""
        if request.method == "POST" and self.has_add_permission(request):
            form = self.get_form(request)(request.POST)
            if form.is_valid():
                return self._issue(request, **form.cleaned_data)
        return super().add_view(request, form_url, extra_context)

    def _issue(
        self, request: HttpRequest, account: Account, scopes: list[str], token: str
    ) -> HttpResponse:
        try:
            key = keys.issue(account, scopes, audit.staff_member(request), once=token)
        except InvalidInput as error:
            messages.warning(request, str(error))
            return redirect(helpers.address("moderation_apikey_changelist"))
        title = f"The new key of {account}"
        return helpers.render(request, ApiKey, "admin/moderation/key.html", title, key=key)

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        obj.save(update_fields=["scopes"])  # A whole save could undo a revocation made meanwhile.

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        valid = list(queryset.filter(revoked_at=None))
        for key in valid:
            keys.revoke(key, audit.staff_member(request))
        if valid:
            names = helpers.brief(", ".join(map(str, valid)))
            messages.success(request, f"Revoked {names} Within two seconds, every process knows.")
        else:
            messages.info(request, "Nothing changed: revoked already.")

    def may(self, key: ApiKey) -> str:
        return ", ".join(key.scopes)

    def state(self, key: ApiKey) -> str:
        return helpers.badge("Revoked", "bad") if key.revoked_at else helpers.badge("Valid", "good")
