"""Merges a stale form with a link's present settings. See `backends.web.snapshots`."""

import copy
from datetime import datetime
from typing import Any, cast

from backends.web import snapshots
from shortlinks import validation
from shortlinks.errors import InvalidLink
from shortlinks.models import SETTINGS, ShortLink
from shortlinks.validation import LinkInput

INPUT_NAMES = {"tag_text": "tags"}


class StaleEdit(InvalidLink):
    """Two people changed one setting. Saving again with `snapshot` replaces the other's value."""

    def __init__(self, link: ShortLink, columns: list[str], snapshot: str) -> None:
        detail = snapshots.complaint(f"{SETTINGS[n]}{_current_value(link, n)}" for n in columns)
        culprit = INPUT_NAMES.get(columns[0], columns[0].removesuffix("_hash"))
        super().__init__(culprit, detail, "stale_edit", 409)
        self.snapshot = snapshot


def take(link: ShortLink) -> str:
    return snapshots.take(_settings(link))


def had(snapshot: str, column: str, value: object) -> bool:
    """Whether the setting had this value when the snapshot was taken."""
    return snapshots.marks(SETTINGS, snapshot).get(column) == snapshots.mark(value)


def own_edits(link: ShortLink, wishes: LinkInput, snapshot: str) -> LinkInput:
    """The input without what merely repeats the snapshot. Raises `StaleEdit` or `InvalidLink`."""
    if not snapshot:
        return wishes
    trial = copy.copy(link)
    validation.amend(trial, wishes)
    merged = snapshots.merge(snapshot, _settings(link), _settings(trial))
    if merged.clashes:
        raise StaleEdit(link, merged.clashes, merged.snapshot)
    return _without(wishes, merged.left_alone)


def _without(wishes: LinkInput, columns: set[str]) -> LinkInput:
    dropped = {INPUT_NAMES.get(name, name) for name in columns}
    kept: dict[str, Any] = {name: value for name, value in wishes.items() if name not in dropped}
    if "card" in kept:
        card = kept["card"] if kept["card"] is not None else validation.NO_CARD
        kept["card"] = {n: value for n, value in card.items() if f"card_{n}" not in columns}
    return cast("LinkInput", kept)


def _settings(link: ShortLink) -> dict[str, object]:
    return {name: getattr(link, name) for name in SETTINGS}


def _current_value(link: ShortLink, column: str) -> str:
    value = ", ".join(link.tags) if column == "tag_text" else getattr(link, column)
    if column == "password_hash" or isinstance(value, list):
        return ""
    if isinstance(value, datetime):
        value = f"{value:%Y-%m-%d %H:%M} UTC"
    return f" to “{str(value)[:200]}”" if value not in ("", None) else " to none"
