"""Signing in and out, joining by invitation, and getting back in without the password."""

import math

from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from backends.web.problems import Problem
from dashboard.people import forms, invitations, passwords
from dashboard.workspace import pages
from dashboard.workspace.access import person_view, public_view
from moderation.accounts import login_throttle
from moderation.audit import Actor
from moderation.models import Via


@person_view
def home(request: HttpRequest, user: User) -> HttpResponse:
    if member := user.memberships.order_by("pk").first():
        return pages.go_to("links", member)
    return pages.render(request, "people/no_account")


@public_view
@sensitive_post_parameters()
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect(pages.next_page(request))
    form = forms.SignInForm(request, request.POST or None)

    def attempt() -> HttpResponse:
        if not form.is_valid():
            return pages.render(request, "people/sign_in", form=form)
        auth.login(request, form.get_user())
        return redirect(pages.next_page(request))

    if not form.is_bound:
        return attempt()
    name = forms.username_for(request.POST.get("username", ""))
    return login_throttle.throttled(request, name, attempt, _too_many, path="/app/")


@public_view
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect(pages.next_page(request))


@public_view
@sensitive_post_parameters()
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find(token)
    user = request.user if request.user.is_authenticated else None
    if user and (member := user.memberships.filter(account=invitation.account).first()):
        messages.info(request, "You are a member already. The invitation is still unused.")
        return pages.go_to("links", member)
    form = forms.JoinForm(request.POST or None)
    if request.method == "POST" and (user or form.is_valid()):
        try:
            member = invitations.accept(invitation, user or form.save(commit=False))
        except IntegrityError:
            raise Problem(409, "That name has just been taken. Try another.") from None
        if not user:
            auth.login(request, member.user)
        messages.success(request, f"You have joined {member.account} as {member.role}.")
        return pages.go_to("links", member)
    return pages.render(request, "people/join", form=form, invitation=invitation)


@public_view
@sensitive_post_parameters()
def forgotten(request: HttpRequest) -> HttpResponse:
    form = forms.ForgottenForm(request.POST or None)
    if not form.is_valid():
        return pages.render(request, "people/forgotten", form=form)
    given = form.cleaned_data
    name = forms.username_for(given["username"])

    def attempt() -> HttpResponse:
        try:
            path = passwords.reset_path_by_codes(name, given["recovery_code"], given["code"])
        except ValidationError as error:
            form.add_error(None, error)
            return pages.render(request, "people/forgotten", form=form)
        return redirect(path)

    return login_throttle.throttled(request, name, attempt, _too_many, path="/app/")


@public_view
@sensitive_post_parameters()
def reset(request: HttpRequest, user_id: int, issuer_id: int, token: str) -> HttpResponse:
    user = passwords.user_of_link(user_id, issuer_id, token)
    form = forms.NewPasswordForm(user, request.POST or None)
    if not form.is_valid():
        return pages.render(request, "people/reset", form=form, person=user)
    passwords.change(user, form.cleaned_data["new_password1"], Actor(user.username, Via.WORKSPACE))
    auth.logout(request)
    messages.success(request, "Your password is changed. Sign in with it.")
    return redirect(reverse("workspace:sign-in"))


def _too_many(request: HttpRequest, seconds: int) -> HttpResponse:
    detail = f"Too many sign-ins have failed. Try again in {math.ceil(seconds / 60)} min."
    return pages.error(request, Problem(429, detail, headers={"Retry-After": str(seconds)}))
