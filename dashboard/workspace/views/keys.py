"""An account's API keys."""

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from backends.errors import InvalidInput
from dashboard.models import Membership, Role
from dashboard.workspace import once, pages
from dashboard.workspace.access import member_view
from moderation.accounts import keys
from moderation.models import Scope

# Listed, so that a new scope is the operator's until it is added here. `moderate` reaches the
# links of every account.
OWNERS_SCOPES = (Scope.LINKS, Scope.PREVIEW, Scope.WEBHOOKS)


class KeyForm(forms.Form):
    scopes = forms.MultipleChoiceField(
        label="The key may",
        choices=[(scope.value, scope.label) for scope in OWNERS_SCOPES],
        initial=[scope.value for scope in keys.DEFAULT_SCOPES],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )


@member_view(Role.OWNER)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    form = KeyForm(request.POST or None)
    if form.is_valid():
        return _create(request, member, form.cleaned_data["scopes"])
    found = member.account.keys.order_by(F("revoked_at").desc(nulls_first=True), "-pk")
    status = 400 if form.errors else 200
    return pages.render(request, "settings/keys", member, status=status, form=form, keys=found)


@member_view(Role.OWNER)
@require_POST
def revoke(request: HttpRequest, member: Membership, key_id: int) -> HttpResponse:
    key = get_object_or_404(member.account.keys, pk=key_id)
    keys.revoke(key, member.actor)
    messages.success(request, f"{key} is revoked. It stops working within two seconds.")
    return pages.go_to("keys", member)


def _create(request: HttpRequest, member: Membership, scopes: list[str]) -> HttpResponse:
    try:
        key = keys.issue(member.account, scopes, member.actor, request.POST.get(once.FIELD, ""))
    except InvalidInput as error:
        messages.warning(request, str(error))
        return pages.go_to("keys", member)
    return pages.render(
        request,
        "settings/secret",
        member,
        heading="Your new API key",
        advice="Copy it now. Only a hash is kept, so it cannot be shown again.",
        secret=key,
        back=pages.address("keys", member),
    )
