"""One-time sign-in links."""

from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET


class _Tokens(PasswordResetTokenGenerator):
    """A token expires when its user signs in or changes password, or after three days."""

    key_salt = "previews.playground.sign_in"  # Fixed, or links already sent would stop working.


def path_for(user: User) -> str:
    return reverse("sign-in", args=[user.pk, _Tokens().make_token(user)])


@never_cache
@require_GET
def enter(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and _Tokens().check_token(user, token):
        auth.login(request, user)
    elif not request.user.is_staff:
        messages.error(request, "That link has been used or has expired. Use your password.")
    return redirect("playground")
