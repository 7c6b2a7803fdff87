"""Optimistic locking by field, so that a stale form never undoes somebody else's edit.

A form carries a snapshot: a short hash of each setting as the form showed it. On saving, a setting
that the form left alone keeps whatever value it has by then.
"""

import copy
from datetime import datetime
from typing import Any, cast

import msgspec

from fetcher.links import digest
from shortlinks import validation
from shortlinks.errors import InvalidLink
from shortlinks.models import SETTINGS, ShortLink
from shortlinks.validation import LinkInput

INPUT_NAMES = {"tag_text": "tags"}


class StaleEdit(InvalidLink):
    """Two people changed one setting. Saving again with `snapshot` replaces the other's value."""

    def __init__(self, link: ShortLink, columns: list[str], snapshot: str) -> None:
        changes = "; ".join(f"{SETTINGS[name]}{_current_value(link, name)}" for name in columns)
        detail = (
            f"Nothing was saved: since this form was opened, somebody else has changed the "
            f"{changes}. Save again to replace that with yours, or reload the page to keep it."
        )
        culprit = INPUT_NAMES.get(columns[0], columns[0].removesuffix("_hash"))
        super().__init__(culprit, detail, "stale_edit", 409)
        self.snapshot = snapshot


def take(link: ShortLink) -> str:
    return ".".join(_mark(getattr(link, name)) for name in SETTINGS)


def had(snapshot: str, column: str, value: object) -> bool:
    """Whether the setting had this value when the snapshot was taken."""
    return _marks(snapshot).get(column) == _mark(value)


def own_edits(link: ShortLink, wishes: LinkInput, snapshot: str) -> LinkInput:
    """The input without what merely repeats the snapshot. Raises `StaleEdit` or `InvalidLink`."""
    if not snapshot:
        return wishes
    trial = copy.copy(link)
    validation.amend(trial, wishes)
    differing = [name for name in SETTINGS if getattr(trial, name) != getattr(link, name)]
    left_alone = {name for name in differing if had(snapshot, name, getattr(trial, name))}
    edited = (name for name in differing if name not in left_alone)
    if clashes := [name for name in edited if not had(snapshot, name, getattr(link, name))]:
        marks = _marks(snapshot) | {name: _mark(getattr(link, name)) for name in clashes}
        raise StaleEdit(link, clashes, ".".join(marks.get(name, "") for name in SETTINGS))
    return _without(wishes, left_alone)


def _without(wishes: LinkInput, columns: set[str]) -> LinkInput:
    dropped = {INPUT_NAMES.get(name, name) for name in columns}
    kept: dict[str, Any] = {name: value for name, value in wishes.items() if name not in dropped}
    if "card" in kept:
        card = kept["card"] if kept["card"] is not None else validation.NO_CARD
        kept["card"] = {n: value for n, value in card.items() if f"card_{n}" not in columns}
    return cast("LinkInput", kept)


def _marks(snapshot: str) -> dict[str, str]:
    return dict(zip(SETTINGS, snapshot.split("."), strict=False))


def _mark(value: object) -> str:
    if isinstance(value, datetime):
        value = int(value.timestamp())  # Forms show no fractions of a second.
    return digest(msgspec.json.encode(value, order="sorted").decode())[:10]


def _current_value(link: ShortLink, column: str) -> str:
    value = ", ".join(link.tags) if column == "tag_text" else getattr(link, column)
    if column == "password_hash" or isinstance(value, list):
        return ""
    if isinstance(value, datetime):
        value = f"{value:%Y-%m-%d %H:%M} UTC"
    return f" to “{str(value)[:200]}”" if value not in ("", None) else " to none"
