"""The operator's side of the workspace: members, invitations, second factors and hosts."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django_otp.plugins.otp_static.admin import StaticDevice
from django_otp.plugins.otp_totp.admin import TOTPDevice

from dashboard.models import Invitation, Membership
from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from shortlinks.models import ReservedHost

# django-otp's own admins show the secrets, with which staff could pass for anybody.
admin.site.unregister([StaticDevice, TOTPDevice])


@admin.register(Membership)
class MembershipAdmin(StaffAdmin[Membership]):
    list_display = ["user", "account", "role", "created_at"]
    list_select_related = ["user", "account"]
    search_fields = ["user__username", "account__name"]
    ordering = ["-id"]
    fields = ["account", "user", "role"]

    def get_readonly_fields(self, request: HttpRequest, obj: Membership | None = None) -> Any:
        return ["account", "user"] if obj else []


@admin.register(Invitation)
class InvitationAdmin(StaffAdmin[Invitation]):
    list_display = ["__str__", "invited_by", "expires_at"]
    list_select_related = ["account", "invited_by__user", "invited_by__account"]
    ordering = ["-id"]

    def get_fields(self, request: HttpRequest, obj: Invitation | None = None) -> Any:
        # The link makes its reader a member, so it takes the right to invite.
        shows_link = obj and self.has_add_permission(request)
        return ["account", "role", "note", *(["link", "expires_at"] if shows_link else [])]

    def has_change_permission(self, request: HttpRequest, obj: Invitation | None = None) -> bool:
        return False

    def response_add(
        self, request: HttpRequest, obj: Invitation, post_url_continue: str | None = None
    ) -> HttpResponse:
        return redirect(helpers.address("dashboard_invitation_change", obj.pk))

    def link(self, invitation: Invitation) -> str:
        return format_html('<code class="secret">{}</code>', invitation.url)


@admin.register(TOTPDevice)
class SecondFactorAdmin(StaffAdmin[Any]):
    """Deleting a row lets somebody who lost both phone and recovery codes in by password."""

    list_display = ["user", "created_at", "last_used_at"]
    fields = ["user", "created_at", "last_used_at"]
    list_select_related = ["user"]
    search_fields = ["user__username"]
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("key")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReservedHostForm(forms.ModelForm):  # type: ignore[type-arg]
    domain = forms.ChoiceField(
        label="Short host",
        choices=lambda: [(host, host) for host in settings.LINKCARD_SHORT_HOSTS],
        help_text="One of LINKCARD_SHORT_HOSTS. Links that other accounts have there keep working.",
    )


@admin.register(ReservedHost)
class ReservedHostAdmin(StaffAdmin[ReservedHost]):
    form = ReservedHostForm
    list_display = ["domain", "account"]
    fields = ["domain", "account"]
    list_select_related = ["account"]
    ordering = ["domain"]
