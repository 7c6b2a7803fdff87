"""An account's members and invitations."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from backends.web.problems import Problem
from dashboard.models import Membership, Role
from dashboard.people import forms, invitations, members, passwords, two_factor
from dashboard.workspace import once, pages
from dashboard.workspace.access import member_view


@member_view(Role.VIEWER)
@require_safe
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    everybody = member.account.memberships.select_related("user").order_by("user__username")
    rows = [
        {
            "member": each,
            "has_two_factors": member.is_owner and two_factor.is_on(each.user),
            "may_reset": member.is_owner and passwords.may_reset(member.user, each.user),
        }
        for each in everybody
    ]
    invited = member.account.invitations.usable().order_by("-pk") if member.is_owner else []
    return pages.render(
        request,
        "settings/members",
        member,
        rows=rows,
        roles=Role.choices,
        invitations=invited,
        form=forms.InvitationForm(),
    )


@member_view(Role.OWNER)
@require_POST
def invite(request: HttpRequest, member: Membership) -> HttpResponse:
    form = forms.InvitationForm(request.POST)
    if not form.is_valid():
        raise Problem(400, "Choose a role, and keep the name to 100 characters.")
    role, note = form.cleaned_data["role"], form.cleaned_data["note"]
    with once.first_time(request, member) as is_first:
        if is_first:
            invitations.create(member.account, role, member.actor, note=note, by=member)
            messages.success(request, "The invitation is ready. Copy its link and send it.")
    return pages.go_to("members", member)


@member_view(Role.OWNER)
@require_POST
def withdraw(request: HttpRequest, member: Membership, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(member.account.invitations, pk=invitation_id)
    invitations.withdraw(invitation, member.actor)
    messages.success(request, "The invitation is withdrawn.")
    return pages.go_to("members", member)


@member_view(Role.OWNER)
@require_POST
def change_role(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    other, form = _colleague(member, member_id), forms.RoleForm(request.POST)
    if not form.is_valid():
        raise Problem(400, "Choose a role.")
    role, seen = form.cleaned_data["role"], form.cleaned_data["seen"]
    with _refusal_as_message(request):
        members.change_role(other, role, member.actor, seen=seen)
        messages.success(request, f"{other.user} is now {role}.")
    return pages.go_to("members", member)


@member_view(Role.OWNER)
@require_POST
def remove(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    other = _colleague(member, member_id)
    with _refusal_as_message(request):
        members.remove(other, member.actor)
        messages.success(request, f"{other.user} is removed. Revoke any key that they know.")
        if other == member:
            return redirect("workspace:home")
    return pages.go_to("members", member)


@member_view(Role.VIEWER)
@require_POST
def leave(request: HttpRequest, member: Membership) -> HttpResponse:
    with _refusal_as_message(request):
        members.remove(member, member.actor)
        messages.success(request, f"You have left {member.account}.")
        return redirect("workspace:home")
    return pages.go_to("members", member)


@member_view(Role.OWNER)
@require_POST
def reset_link(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    person = _colleague(member, member_id).user
    return pages.render(
        request,
        "settings/secret",
        member,
        heading=f"A password reset link for {person}",
        advice="Send it to them alone. It works once, within three days.",
        secret=passwords.reset_url(person, member.actor, issuer=member.user),
        back=pages.address("members", member),
    )


def _colleague(member: Membership, member_id: int) -> Membership:
    return get_object_or_404(member.account.memberships.select_related("user"), pk=member_id)


@contextmanager
def _refusal_as_message(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        messages.error(request, problem.detail)
