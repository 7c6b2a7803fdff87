import unicodedata
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User

from backends import current
from backends.counters import Limit
from backends.db.leases import new_token
from dashboard.models import Role
from moderation.accounts.login_throttle import SPAN_SECONDS

PASSWORD_HELP = "At least 8 characters, and not a common one."
VERBATIM = {"autocapitalize": "none", "spellcheck": "false"}


def username_for(typed: str) -> str:
    """The name as it is stored, in whatever case it was typed."""
    name = unicodedata.normalize("NFKC", typed.strip()).replace("\0", "")[:150]
    stored = list(User.objects.filter(username__iexact=name).values_list("username", flat=True))
    return stored[0] if len(stored) == 1 else name


def _app_code(label: str) -> forms.CharField:
    attrs = {"autocomplete": "one-time-code", "inputmode": "numeric"}
    return forms.CharField(label=label, max_length=8, widget=forms.TextInput(attrs))


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": "That name and password do not belong together."
    }

    def clean_username(self) -> str:
        return username_for(self.cleaned_data["username"])


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=40,
        help_text="Six digits from your authenticator app, or one of your recovery codes.",
        widget=forms.TextInput({"autocomplete": "one-time-code", "autofocus": True, **VERBATIM}),
    )


class FirstCodeForm(forms.Form):
    code = _app_code("Code from the app")


class ForgottenForm(forms.Form):
    username = auth_forms.UsernameField(max_length=150)
    recovery_code = forms.CharField(
        max_length=40, widget=forms.TextInput({"autocomplete": "off", **VERBATIM})
    )
    code = _app_code("Code from your authenticator app")


class JoinForm(auth_forms.UserCreationForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "A name or an email address, without spaces."
        _describe(self.fields["password1"], self.fields["password2"], "Password")


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _describe(self.fields["new_password1"], self.fields["new_password2"], "New password")


class ConfirmPasswordForm(forms.Form):
    """Asks a signed-in person for their password again, with a rate limit on wrong guesses."""

    password = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        self.user = user
        super().__init__(*args, **kwargs)

    def clean_password(self) -> None:
        limits, attempt = [Limit(f"password:{self.user.pk}", 5, SPAN_SECONDS)], new_token()
        if current.counters().take(limits, attempt):
            raise forms.ValidationError("Too many wrong passwords. Try again in five minutes.")
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")
        current.counters().give_back(limits, attempt)


class InvitationForm(forms.Form):
    note = forms.CharField(label="Who is it for?", max_length=100, required=False)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.EDITOR)


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    seen = forms.ChoiceField(choices=Role.choices)


def _describe(first: forms.Field, second: forms.Field, label: str) -> None:
    first.label, first.help_text = label, PASSWORD_HELP
    second.label, second.help_text = f"{label} again", ""
