"""Taking down and restoring. The API, the admin and the commands all come through here."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from backends.batches import batched
from backends.db import bulk_insert
from backends.errors import InvalidInput
from fetcher import links, sites
from fetcher.extraction import clean_text
from fetcher.match_keys import with_equivalents
from moderation import audit, blocklist, reports
from moderation.models import (
    Action,
    Category,
    Change,
    FeedLock,
    Purge,
    Reach,
    Takedown,
    TakedownEvent,
)
from moderation.signals import takedowns_changed
from moderation.targets import Target

LAST_YEAR = 2999

Name = tuple[str, str]  # A target's reach, and a hash that its spellings share.


class InvalidNote(ValueError):
    """The message names the cause."""


class Request(NamedTuple):
    """What to take down, and on which terms. An empty category keeps a takedown's present one."""

    target: Target
    note: str
    category: str = ""
    expires_at: datetime | None = None


def take_down(
    target: Target,
    note: str,
    actor: audit.Actor,
    category: str = "",
    *,
    expires_at: datetime | None = None,
) -> Takedown:
    """Take the target down. A repeat returns the same takedown, with this category and end."""
    return take_down_all([Request(target, note, category, expires_at)], actor)[0]


@transaction.atomic
def take_down_all(requests: Sequence[Request], actor: audit.Actor) -> list[Takedown]:
    """Take all of the targets down or none. Returns the takedown of each request, in order."""
    requests = [each._replace(note=checked_note(each.note)) for each in requests]
    FeedLock.hold()
    known = _in_force_by_name([request.target for request in requests])
    results, entries = [], []
    changed: dict[Name, Takedown] = {}
    for target, note, category, expires_at in requests:
        name = _name_of(target)
        is_new = name not in known
        if is_new:
            known[name] = Takedown(
                reach=target.reach, target=target.value, fingerprint=target.fingerprint, note=note
            )
        results.append(takedown := known[name])
        terms = (category or takedown.category, expires_at)
        if is_changed := is_new or terms != (takedown.category, takedown.expires_at):
            takedown.category, takedown.expires_at = terms
            changed[name] = takedown
        if is_changed or note != takedown.note:
            entries.append(audit.entry(actor, Action.TAKE_DOWN, target, _why(takedown, note)))
    _save(list(changed.values()), TakedownEvent.Action.TAKEN_DOWN, "category", "expires_at")
    if Purge.is_wanted():
        Purge.objects.bulk_create(Purge(takedown=each) for each in changed.values())
    bulk_insert.insert(entries)
    reported = set(reports.waiting().values_list("domain", flat=True).distinct())
    for request in requests:
        if reported and request.target.domain in reported:
            reports.uphold(request.target)
    return results


@transaction.atomic
def restore(takedown: Takedown, actor: audit.Actor, note: str = "") -> bool:
    """End a takedown. Returns False if it had been restored already."""
    FeedLock.hold()
    takedown.refresh_from_db()
    if takedown.restored_at:
        return False
    takedown.restored_at = timezone.now()
    takedown.save(update_fields=["restored_at"])
    takedown.events.create(action=TakedownEvent.Action.RESTORED)
    audit.record(actor, Action.RESTORE, Target.of(takedown), note)
    return True


def restore_expired(batch: int = 500) -> int:
    """Restore one batch of the takedowns whose end has come. Returns how many."""
    expired = Takedown.objects.filter(restored_at=None, expires_at__lte=timezone.now())
    if not expired.exists():
        return 0
    with transaction.atomic():
        FeedLock.hold()
        ended = list(expired.order_by("expires_at")[:batch])
        for takedown in ended:
            takedown.restored_at = timezone.now()
        _save(ended, TakedownEvent.Action.RESTORED, "restored_at")
        actor, why = audit.SCHEDULER, "Its end date has come."
        bulk_insert.insert([audit.entry(actor, Action.RESTORE, Target.of(t), why) for t in ended])
    return len(ended)


def in_force(target: Target) -> QuerySet[Takedown]:
    """The takedown of exactly this target, in any spelling."""
    is_same = Q(fingerprint=target.fingerprint)
    if _has_spellings(target):
        is_same |= Q(
            id__in=[each.takedown_id for each in blocklist.current().matches([target.spot])]
        )
    return Takedown.objects.filter(is_same, reach=target.reach, restored_at=None)


def covering(spots: Iterable[str]) -> QuerySet[Takedown]:
    """The takedowns in force that cover any of these match keys."""
    ids = {block.takedown_id for block in blocklist.current().matches(spots)}
    return Takedown.objects.filter(id__in=ids, restored_at=None).order_by("id")


def checked_note(note: str) -> str:
    if len(note) > audit.MAX_NOTE:
        raise InvalidNote(f"The note is longer than {audit.MAX_NOTE:,} characters.")
    if cleaned := clean_text(note, audit.MAX_NOTE):
        return cleaned
    raise InvalidNote("A takedown needs a note that says why.")


def checked_end(expires_at: datetime | None) -> datetime | None:
    """Raises `InvalidInput` for an end that has passed, or is centuries away."""
    if expires_at and expires_at <= timezone.now():
        raise InvalidInput("The end must be in the future.")
    if expires_at and expires_at.year > LAST_YEAR:
        raise InvalidInput(f"The end must be before {LAST_YEAR + 1}. Leave it out for none.")
    return expires_at


def _name_of(target: Target) -> Name:
    """What all spellings of a target share."""
    if target.reach == Reach.URL:
        return target.reach, links.digest(with_equivalents([target.spot])[-1])
    return target.reach, target.fingerprint


def _in_force_by_name(targets: Sequence[Target]) -> dict[Name, Takedown]:
    found: dict[Name, Takedown] = {}
    for batch in batched(targets):
        respelled = [each.spot for each in batch if _has_spellings(each)]
        ids = [block.takedown_id for block in blocklist.current().matches(respelled)]
        is_same = Q(fingerprint__in=[each.fingerprint for each in batch]) | Q(id__in=ids)
        rows = Takedown.objects.filter(is_same, restored_at=None).order_by("-id")
        found |= {_name_of(Target.of(row)): row for row in rows}
    return found


def _has_spellings(target: Target) -> bool:
    return target.reach == Reach.URL and sites.site_at(target.value) is not sites.UNKNOWN


def _why(takedown: Takedown, note: str) -> str:
    end = takedown.expires_at and takedown.expires_at.astimezone(UTC)
    return f"{Category(takedown.category).label}{f' until {end:%F %R} UTC' if end else ''}: {note}"


def _save(takedowns: list[Takedown], action: TakedownEvent.Action, *fields: str) -> None:
    """Write new takedowns and these fields of the others, and tell processes and clients."""
    if not takedowns:
        return
    Takedown.objects.bulk_update([each for each in takedowns if each.pk], fields, batch_size=500)
    Takedown.objects.bulk_create([each for each in takedowns if not each.pk], batch_size=1000)
    now = timezone.now()
    bulk_insert.insert([TakedownEvent(takedown=each, action=action, at=now) for each in takedowns])
    Change.announce(Takedown.topic, *(each.change_subject for each in takedowns))
    takedowns_changed.send(Takedown, targets=[Target.of(each) for each in takedowns])
