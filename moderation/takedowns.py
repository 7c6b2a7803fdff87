"""Taking down and restoring. The API, the admin and the commands all come through here."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from fetcher import sites
from fetcher.extraction import clean_text
from moderation import audit, blocklist, reports
from moderation.models import Action, Category, FeedLock, Purge, Reach, Takedown, TakedownEvent
from moderation.targets import Target


class InvalidNote(ValueError):
    """The message names the cause."""


@transaction.atomic
def take_down(target: Target, note: str, actor: audit.Actor, category: str = "") -> Takedown:
    """Take the target down. A repeat returns the same takedown, and may correct its category."""
    note = checked_note(note)
    FeedLock.hold()
    takedown = in_force(target).first() or Takedown(
        reach=target.reach, target=target.value, fingerprint=target.fingerprint, note=note
    )
    if takedown.pk is None or category not in ("", takedown.category):
        takedown.category = category or Category.OTHER
        takedown.save()
        takedown.events.create(action=TakedownEvent.Action.TAKEN_DOWN)
        why = f"{takedown.get_category_display()}: {note}"
        audit.record(actor, Action.TAKE_DOWN, target, why)
        Purge.request(takedown=takedown)
    reports.uphold(target)
    return takedown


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


def in_force(target: Target) -> QuerySet[Takedown]:
    """The takedown of exactly this target, in any spelling."""
    is_same = Q(fingerprint=target.fingerprint)
    if target.reach == Reach.URL and sites.site_at(target.value) is not sites.UNKNOWN:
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
