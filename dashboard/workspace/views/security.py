"""A person's own password and second factor, for members and staff alike."""

from base64 import b32encode

import django_otp
import segno
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice, default_key

from backends.web.problems import Problem
from dashboard.people import forms, passwords, two_factor
from dashboard.people.middleware import half_signed_in
from dashboard.workspace import pages
from dashboard.workspace.access import person_view, public_view
from moderation.audit import Actor
from moderation.models import Via

NEW_KEY = "new_totp_key"  # In the session until its first code, so no other session learns it.


@public_view
@sensitive_post_parameters()
def second_factor(request: HttpRequest) -> HttpResponse:
    """The step after the password: give a code, or set the app up if that is required."""
    user = half_signed_in(request)
    if user is None:
        return redirect(pages.next_page(request))
    if not two_factor.is_on(user):
        return _set_up(request, user, confirmation=None)
    form = forms.CodeForm(request.POST or None)
    try:
        if form.is_valid():
            device = two_factor.verify(user, form.cleaned_data["code"])
            _mark_verified(request, user, device)
            if isinstance(device, StaticDevice):
                left = two_factor.codes_left(user)
                messages.warning(request, f"That recovery code is used up. You have {left} left.")
            return redirect(pages.next_page(request))
    except ValidationError as error:
        form.add_error("code", error)
    return pages.render(request, "people/code", form=form, person=user)


@person_view
@sensitive_post_parameters()
def profile(request: HttpRequest, user: User) -> HttpResponse:
    confirmation = forms.ConfirmPasswordForm(user, request.POST or None)
    form = forms.NewPasswordForm(user, request.POST or None)
    if confirmation.is_valid() and form.is_valid():
        passwords.change(user, form.cleaned_data["new_password1"], _actor(user))
        auth.update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed, and other browsers are signed out.")
        return redirect("workspace:profile")
    return pages.render(
        request,
        "people/profile",
        user.memberships.order_by("pk").first(),
        form=form,
        confirmation=confirmation,
        is_on=two_factor.is_on(user),
        codes_left=two_factor.codes_left(user),
    )


@person_view
@sensitive_post_parameters()
def manage_two_factor(request: HttpRequest, user: User) -> HttpResponse:
    confirmation = forms.ConfirmPasswordForm(user, request.POST or None)
    if not two_factor.is_on(user):
        return _set_up(request, user, confirmation)
    action = request.POST.get("action")
    if action == "renew" and confirmation.is_valid():
        return _show_codes(request, two_factor.renew_codes(user, _actor(user)))
    if action == "remove" and confirmation.is_valid():
        two_factor.turn_off(user, _actor(user))
        messages.success(request, "Your authenticator app and recovery codes are removed.")
        return redirect("workspace:profile")
    if request.method == "POST" and not action:
        raise Problem(409, "Two-factor sign-in is on. Get new recovery codes in your profile.")
    is_required = two_factor.is_required(user)
    return pages.render(request, "people/two_factor", form=confirmation, is_required=is_required)


def _set_up(
    request: HttpRequest, user: User, confirmation: forms.ConfirmPasswordForm | None
) -> HttpResponse:
    key = request.session.setdefault(NEW_KEY, default_key())
    device = TOTPDevice(user=user, name="Authenticator app", key=key)
    form = forms.FirstCodeForm(request.POST or None)
    try:
        if form.is_valid() and (confirmation is None or confirmation.is_valid()):
            codes = two_factor.turn_on(device, form.cleaned_data["code"], _actor(user))
            del request.session[NEW_KEY]
            _mark_verified(request, user, device)
            return _show_codes(request, codes)
    except ValidationError as error:
        form.add_error("code", error)
    return pages.render(
        request,
        "people/set_up",
        form=form,
        confirmation=confirmation,
        qr=segno.make_qr(device.config_url).svg_data_uri(scale=4, light="white"),
        secret=b32encode(device.bin_key).decode(),
    )


def _mark_verified(request: HttpRequest, user: User, device: Device) -> None:
    request.user = user
    request.session.cycle_key()
    django_otp.login(request, device)


def _show_codes(request: HttpRequest, codes: list[str]) -> HttpResponse:
    return pages.render(request, "people/codes", codes=codes, onward=pages.next_page(request))


def _actor(user: User) -> Actor:
    return Actor(user.get_username(), Via.WORKSPACE)
