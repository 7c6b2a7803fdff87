from django.apps import AppConfig
from django_otp.plugins.otp_totp import apps as totp


class DashboardConfig(AppConfig):
    name = "dashboard"
    verbose_name = "Workspace"
    default = True


class TOTPConfig(totp.DefaultConfig):  # type: ignore[misc]
    """django-otp's app, under a name that says in the admin what it is."""

    verbose_name = "Two-factor sign-in"
    default = False
