"""A link's entries in the audit trail.

An entry is filed under the short link, so that it stays with the link when the target changes. Its
subject is the target, so that an erasure finds it. For that reason a note names no other address.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime

from ada_url import URL
from django.db.models import QuerySet

from moderation import audit, targets
from moderation.audit import Actor
from moderation.models import Action, AuditEntry
from shortlinks import destinations
from shortlinks.models import SETTINGS, ShortLink

KIND = "short link to"
NEVER_QUOTED = ("url", "fallback_url", "card_image_url", "rules", "split", "password_hash")


def record(
    actor: Actor | None, action: Action, links: Iterable[ShortLink], columns: Sequence[str] = ()
) -> None:
    """Add an entry for each link, with the new values of `columns`. Without an actor, none."""
    if actor is None:
        return
    for link in links:
        shown = _set_columns(link) if action == Action.ADD else columns
        note = " ".join([link.short_url, "; ".join(_described(link, name) for name in shown)])
        subject = targets.of_link(URL(link.url).href) if destinations.is_web(link.url) else link.url
        audit.record(actor, action, subject, note, kind=KIND, filed_under=address_of(link))


def of(link: ShortLink) -> QuerySet[AuditEntry]:
    """The link's entries, and those of takedowns of its short address, newest first."""
    return AuditEntry.objects.filter(fingerprint=address_of(link).fingerprint).order_by("-id")


def address_of(link: ShortLink) -> targets.Target:
    return targets.of_link(URL(link.short_url).href)


def _set_columns(link: ShortLink) -> list[str]:
    blank = ShortLink(url=link.url)
    return [name for name in SETTINGS if getattr(link, name) != getattr(blank, name)]


def _described(link: ShortLink, column: str) -> str:
    value = ", ".join(link.tags) if column == "tag_text" else getattr(link, column)
    if isinstance(value, bool):
        value = "yes" if value else "no"
    elif not value:
        value = "none"
    elif column in NEVER_QUOTED:
        value = "new"
    elif isinstance(value, datetime):
        value = f"{value:%Y-%m-%d %H:%M:%S %Z}"
    return f"{SETTINGS[column].capitalize()}: {value}"
