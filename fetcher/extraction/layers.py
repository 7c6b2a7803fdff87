"""Keeps a page's raw layers small, shallow and storable as PostgreSQL's jsonb."""

import math
import re
from typing import Any

import msgspec

NAMES = ("open_graph", "twitter", "icons", "feeds", "oembed", "html", "microdata", "json_ld")
MAX_BYTES = 64 * 1024
MAX_DEPTH = 16

_LONGEST_PRUNED_TEXT = 2000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def bounded(layers: dict[str, Any]) -> dict[str, Any]:
    """The layers themselves if they are within bounds, or else a pruned copy."""
    if _is_shallow_and_finite(layers) and _is_small_and_storable(layers):
        return layers
    pruned = {}
    room = MAX_BYTES - 1024
    for name in NAMES:
        if name in layers:
            pruner = _Pruner(room if name == NAMES[-1] else room // 3)
            pruned[name] = pruner.copy(layers[name], MAX_DEPTH - 2)
            room -= len(msgspec.json.encode(pruned[name]))
    return pruned


def _is_shallow_and_finite(layers: dict[str, Any]) -> bool:
    level: list[Any] = [layers]
    for _ in range(MAX_DEPTH):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict):
                below += value.values()
            elif isinstance(value, list):
                below += value
            elif not _is_plain_scalar(value):
                return False
        level = [value for value in below if type(value) is not str]
    return not level


def _is_small_and_storable(layers: dict[str, Any]) -> bool:
    try:
        encoded = msgspec.json.encode(layers)
    except (UnicodeError, TypeError):
        return False
    return len(encoded) <= MAX_BYTES and b"\\u0000" not in encoded.replace(b"\\\\", b"")


def _is_plain_scalar(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or (isinstance(value, int) and abs(value) < 2**63)


class _Pruner:
    """Copies JSON values in order until its room, in bytes, is used up."""

    def __init__(self, room: int) -> None:
        self.room = room

    def copy(self, value: Any, depth: int) -> Any:
        if isinstance(value, dict | list) and depth:
            return self._container(value, depth - 1)
        if isinstance(value, str):
            value = _UNSTORABLE.sub("", value[:_LONGEST_PRUNED_TEXT])
        elif not _is_plain_scalar(value):
            value = None
        self.room -= len(msgspec.json.encode(value)) + 1
        return value if self.room >= 0 else None

    def _container(self, value: dict[Any, Any] | list[Any], depth: int) -> Any:
        self.room -= 3
        kept = []
        for key in value:
            name = self.copy(str(key), 0) if isinstance(value, dict) else ""
            item = self.copy(value[key] if isinstance(value, dict) else key, depth)
            if name is not None and (self.room >= 0 or item):
                kept.append((name, item))
            if self.room < 0:
                break
        return dict(kept) if isinstance(value, dict) else [item for _, item in kept]
