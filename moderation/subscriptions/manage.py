"""Adding and removing lists and exemptions. The command and the admin both come through here."""

import re
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from backends.errors import InvalidInput
from fetcher import urls
from moderation import audit
from moderation.models import Exemption, Purge, Reach, Subscription
from moderation.signals import takedowns_changed
from moderation.subscriptions import hashes
from moderation.targets import Target

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)


def source_of(text: str) -> str:
    """A list's URL, or the absolute path of its file. Raises `InvalidInput`."""
    text = text.strip().removeprefix("file://")
    if _SCHEME.match(text):
        return urls.parse_typed(text).href.partition("#")[0]
    path = Path(text).expanduser().absolute()
    if not path.is_file():
        raise InvalidInput(f"There is no file {path}. A URL must start with https:// or http://.")
    return str(path)


def called(name: str) -> Subscription | None:
    """The list with this name, in any case."""
    wanted = name.casefold()
    return next(
        (each for each in Subscription.objects.all() if each.name.casefold() == wanted), None
    )


@transaction.atomic
def save(subscription: Subscription) -> None:
    """Save a list's settings, and have it synced soon. Its entries stay in force until then."""
    stored = Subscription.objects.select_for_update().filter(pk=subscription.pk).first()
    subscription.due_at = timezone.now()
    if stored is None:
        subscription.save()
        return
    fields = ["name", "source", "category", "interval", "due_at"]  # A sync writes the others.
    if stored.source != subscription.source:
        subscription.validators = {}
        fields.append("validators")
    subscription.save(update_fields=fields)
    if stored.category != subscription.category:
        takedowns_changed.send(Subscription, targets=None)


@transaction.atomic
def remove(subscription: Subscription) -> None:
    subscription.delete()
    takedowns_changed.send(Subscription, targets=None)


@transaction.atomic
def exempt(target: Target, note: str) -> tuple[Exemption, bool]:
    """Keep every list from applying to the target. Also says whether the exemption is new."""
    exemption, is_new = Exemption.objects.get_or_create(
        reach=target.reach,
        fingerprint=target.fingerprint,
        defaults={"target": target.value, "note": note[: audit.MAX_NOTE]},
    )
    takedowns_changed.send(Exemption, targets=[target])
    return exemption, is_new


@transaction.atomic
def end_exemption(exemption: Exemption) -> None:
    target = Target(exemption.reach, exemption.target)
    exemption.delete()
    takedowns_changed.send(Exemption, targets=[target])
    if Purge.is_wanted():
        entry = target.spot if target.reach == Reach.URL else target.host
        Purge.objects.create(listed=hashes.dump([hashes.of_entry(entry)]))
