"""Create an administrator, their account and an API key on the embedded size's first start."""

import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from dashboard import sign_in
from dashboard.models import Role
from dashboard.people import members
from moderation import audit
from moderation.accounts import keys
from moderation.models import Account, Scope


def welcome() -> str:
    """Create the administrator and key, and return the text to print. Empty on later starts."""
    with transaction.atomic():
        if User.objects.exists():
            return ""
        password = secrets.token_urlsafe(12)
        admin = User.objects.create_superuser("admin", password=password)
        account, _ = Account.objects.get_or_create(name="default")
        members.add(account, admin, Role.OWNER, audit.shell_user())
        key = keys.issue(account, Scope.values, audit.shell_user())
    base = settings.LINKCARD_PUBLIC_URL
    return (
        "These are shown only once:\n"
        f"  Sign in:  {base}{sign_in.path_for(admin)} (works once)\n"
        f"  Admin:    {base}/admin/ (user admin)\n"
        f"  Links:    {base}/app/ (the same user)\n"
        f"  Password: {password}\n"
        f"  API key:  {key}\n"
        "Your first card:\n"
        f"  curl -H 'X-API-Key: {key}' '{base}/api/v1/preview?url=example.org'\n"
    )
