"""Optimistic locking by field, so that a stale form never undoes somebody else's edit.

A form carries a snapshot: a short hash of each value as the form showed it. On saving, a value
that the form left alone keeps whatever is stored by then.
"""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

import msgspec

Values = Mapping[str, object]


class Merge(NamedTuple):
    left_alone: set[str]  # Changed only by somebody else.
    clashes: list[str]  # Changed by both.
    snapshot: str  # With this one, saving again wins the clashes.


def take(values: Values) -> str:
    return ".".join(map(mark, values.values()))


def marks(names: Iterable[str], snapshot: str) -> dict[str, str]:
    return dict(zip(names, snapshot.split("."), strict=False))


def mark(value: object) -> str:
    if isinstance(value, datetime):
        value = int(value.timestamp())  # Forms show no fractions of a second.
    encoded = msgspec.json.encode(value, order="sorted")
    return hashlib.blake2b(encoded, digest_size=16).hexdigest()[:10]


def merge(snapshot: str, stored: Values, wanted: Values) -> Merge:
    """Compare what a form sends with what it showed, and with what is stored now."""
    shown = marks(stored, snapshot)
    differing = [name for name in stored if wanted[name] != stored[name]]
    left_alone = {name for name in differing if shown.get(name) == mark(wanted[name])}
    edited = (name for name in differing if name not in left_alone)
    clashes = [name for name in edited if shown.get(name) != mark(stored[name])]
    shown |= {name: mark(stored[name]) for name in clashes}
    return Merge(left_alone, clashes, ".".join(shown.get(name, "") for name in stored))


def complaint(changes: Iterable[str]) -> str:
    """Each change reads like "title to “Mill”"."""
    return (
        "Nothing was saved: since this form was opened, somebody else has changed the "
        f"{'; '.join(changes)}. Save again to replace that with yours, or reload the page to "
        "keep it."
    )
