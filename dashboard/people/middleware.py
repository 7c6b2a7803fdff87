"""Keeps a session that still owes its second factor from counting as signed in, on any page."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.functional import SimpleLazyObject

from dashboard.people import two_factor

SIGN_IN_PAGES = ("login", "workspace:sign-in")


class TwoFactorMiddleware(MiddlewareMixin):
    """`request.user` is anonymous until the code is given, however the session was signed in.

    So no view needs to know of the second factor. Each sends the visitor to its sign-in page as
    usual, and those pages pass them on to the code. It goes after django-otp's middleware.
    """

    def process_request(self, request: HttpRequest) -> None:
        user: Any = request.user
        # Lazily, because reading the session would make every answer vary by cookie.
        request.user = SimpleLazyObject(lambda: AnonymousUser() if _owes_code(user) else user)  # type: ignore[assignment]

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        match = request.resolver_match
        if match and match.view_name in SIGN_IN_PAGES and half_signed_in(request):
            home = reverse("admin:index" if match.view_name == "login" else "workspace:home")
            query = {"next": request.GET.get("next", home)}
            return redirect(reverse("workspace:second-factor", query=query))
        return None


def half_signed_in(request: HttpRequest) -> User | None:
    """The person who has given their password in this session, and still owes a code."""
    user = None if request.user.is_authenticated else auth.get_user(request)
    return user if isinstance(user, User) else None


def _owes_code(user: Any) -> bool:
    if not user.is_authenticated or user.is_verified():
        return False
    return two_factor.is_required(user) or two_factor.is_on(user)
