"""The audit trail: who did what, when and why."""

import os
import pwd
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from fetcher.extraction import clean_text
from fetcher.links import digest
from moderation.models import Action, AuditEntry, Via
from moderation.targets import Target

MAX_NOTE = 2000


class Actor(NamedTuple):
    name: str
    via: Via


SCHEDULER = Actor("beat", Via.COMMAND)


def staff_member(request: HttpRequest) -> Actor:
    return Actor(request.user.get_username(), Via.ADMIN)


def shell_user() -> Actor:
    try:
        return Actor(pwd.getpwuid(os.getuid()).pw_name, Via.COMMAND)
    except KeyError:  # Containers often run as a uid that has no user name.
        return Actor(f"uid {os.getuid()}", Via.COMMAND)


def record(
    actor: Actor,
    action: Action,
    subject: Target | str,
    note: str = "",
    *,
    kind: str = "",
    filed_under: Target | None = None,
) -> None:
    """Add an entry. Call it in the transaction that makes the change.

    Pass an address as a `Target`, or an erasure will not find it. A search for a link finds the
    entry by `filed_under` if that is given, and else by its subject.
    """
    entry(actor, action, subject, note, kind=kind, filed_under=filed_under).save()


def entry(
    actor: Actor,
    action: Action,
    subject: Target | str,
    note: str = "",
    *,
    kind: str = "",
    filed_under: Target | None = None,
) -> AuditEntry:
    """What `record` adds, unsaved, for callers that insert many at once."""
    if isinstance(subject, Target):
        about = _hashes(subject) | {"subject": subject.value}
    else:
        about = {"subject": subject, "fingerprint": digest(subject)}
    if filed_under:
        about["fingerprint"] = filed_under.fingerprint
    return _entry(actor, action, note, kind=kind, **about)


def record_erasure(actor: Actor, target: Target, note: str = "") -> None:
    """Record an erasure, and reduce the target to hashes in this and every earlier entry."""
    _entry(actor, Action.ERASE, note, **_hashes(target)).save()
    for entry_id in naming(target):
        AuditEntry.objects.filter(id=entry_id).update(subject="", note="")


def naming(target: Target) -> list[int]:
    """The ids of the entries whose subject is an address that the target covers."""
    rows = of_site(target.domain).exclude(subject="").values_list("id", "reach", "subject")
    return [pk for pk, reach, value in rows.iterator() if target.includes(Target(reach, value))]


def of_site(domain: str) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(site=digest(domain))


def _hashes(target: Target) -> dict[str, str]:
    return {"reach": target.reach, "fingerprint": target.fingerprint, "site": digest(target.domain)}


def _entry(actor: Actor, action: Action, note: str, **about: str) -> AuditEntry:
    note, now = clean_text(note, MAX_NOTE) or "", timezone.now()
    return AuditEntry(at=now, actor=actor.name, via=actor.via, action=action, note=note, **about)
