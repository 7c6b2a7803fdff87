from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from moderation import audit
from moderation.accounts import keys
from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from moderation.admin.fields import SpanField
from moderation.models import Account, ApiKey, Scope


class AccountForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        field_classes = {"max_card_age": SpanField}


class KeyForm(forms.ModelForm):  # type: ignore[type-arg]
    scopes = forms.MultipleChoiceField(
        label="It may",
        choices=Scope.choices,
        initial=[scope.value for scope in keys.DEFAULT_SCOPES],
        widget=forms.CheckboxSelectMultiple,
    )


@admin.register(Account)
class AccountAdmin(StaffAdmin[Account]):
    form = AccountForm
    list_display = ["name", "fetches_per_minute", "end_user_fetches_per_minute", "its_keys"]
    ordering = ["name"]
    search_fields = ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Account | None = None) -> bool:
        return False  # It owns short links. Revoking its keys shuts it out.

    @admin.display(description="keys")
    def its_keys(self, account: Account) -> str:
        keys_page = helpers.address("moderation_apikey_changelist", account=str(account.pk))
        return helpers.link(keys_page, "Keys")


@admin.register(ApiKey)
class KeyAdmin(StaffAdmin[ApiKey]):
    form = KeyForm
    list_display = ["__str__", "account", "may", "state", "created_at"]
    list_select_related = ["account"]
    lookups = ("account",)
    ordering = ["-id"]
    actions = ["revoke"]
    fields = ["account", "scopes"]

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> Any:
        return ["account"] if obj else []

    def audit_subject(self, obj: ApiKey) -> str:
        return f"{obj} of {obj.account}"

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Create a key and show it in this response alone: in no cookie, session or log."""
        if request.method == "POST" and self.has_add_permission(request):
            form = self.get_form(request)(request.POST)
            if form.is_valid():
                account, scopes = form.cleaned_data["account"], form.cleaned_data["scopes"]
                key = keys.issue(account, scopes, audit.staff_member(request))
                title = f"The new key of {account}"
                return helpers.render(request, ApiKey, "admin/moderation/key.html", title, key=key)
        return super().add_view(request, form_url, extra_context)

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        obj.save(update_fields=["scopes"])  # A whole save could undo a revocation made meanwhile.

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        for key in queryset:
            keys.revoke(key, audit.staff_member(request))
        messages.success(request, "Revoked. Every process refuses them within two seconds.")

    def may(self, key: ApiKey) -> str:
        return ", ".join(key.scopes)

    def state(self, key: ApiKey) -> str:
        return helpers.badge("Revoked", "bad") if key.revoked_at else helpers.badge("Valid", "good")
