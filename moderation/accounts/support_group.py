"""The ready-made group for staff who moderate, and who manage neither keys nor users."""

from typing import Any

from django.apps import apps as installed
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import connections
from django.db.models import Q

NAME = "Support"

EVERYTHING = ("view", "add", "change", "delete")

ALLOWED = {
    "previews.card": ("view", "change"),
    "previews.override": EVERYTHING,
    "previews.domainhealth": ("view",),
    "events.webhook": ("view", "change"),
    "events.delivery": ("view",),
    "imaging.image": ("view",),
    "moderation.takedown": ("view", "add", "change"),
    "moderation.report": ("view", "change"),
    "moderation.domainrule": EVERYTHING,
    "moderation.subscription": ("view",),
    "moderation.exemption": ("view", "add", "delete"),
    "moderation.dailyusage": ("view",),
    "moderation.auditentry": ("view",),
    "shortlinks.shortlink": ("view", "change", "delete"),
}


def ensure(using: str = "default", **kwargs: Any) -> None:
    """Create the group after each migration. It only adds permissions, so an operator's stay."""
    if Group._meta.db_table not in connections[using].introspection.table_names():
        return
    wanted = Q()
    for place, verbs in ALLOWED.items():
        app, _, model = place.partition(".")
        wanted |= Q(content_type__app_label=app, codename__in=[f"{v}_{model}" for v in verbs])
    for app in {place.partition(".")[0] for place in ALLOWED}:
        # Django creates permissions on post_migrate too, but for some apps only after this runs.
        create_permissions(installed.get_app_config(app), verbosity=0, using=using)
    group, _ = Group.objects.using(using).get_or_create(name=NAME)
    group.permissions.add(*Permission.objects.using(using).filter(wanted))
