"""Keeps a page's raw layers small, shallow and storable as JSON."""

import math
import re
from typing import Any

import msgspec

NAMES = ("open_graph", "twitter", "icons", "feeds", "oembed", "html", "microdata", "json_ld")
MAX_BYTES = 64 * 1024
MAX_DEPTH = 16

_LONGEST_PRUNED_TEXT = 2000
_ONLY_BRACKETS = bytes.maketrans(b"{}", b"[]"), bytes(set(range(256)) - set(b'{}[]"'))
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def bounded(layers: dict[str, Any]) -> dict[str, Any]:
    """The layers themselves if they are within bounds, or else a pruned copy."""
    if _is_within_bounds(layers):
        return layers
    pruned = {}
    room = MAX_BYTES - 1024
    for name in NAMES:
        if name in layers:
            pruner = _Pruner(room if name == NAMES[-1] else room // 3)
            pruned[name] = pruner.copy(layers[name], MAX_DEPTH - 2)
            room -= len(msgspec.json.encode(pruned[name]))
    return pruned


def _is_within_bounds(layers: dict[str, Any]) -> bool:
    """Check the encoded JSON, which is several times faster than walking the values."""
    try:
        encoded = msgspec.json.encode(layers)
    except (ValueError, TypeError, RecursionError):
        return False
    if len(encoded) > MAX_BYTES:
        return False
    if b"\\" in encoded:
        encoded = encoded.replace(b"\\\\", b"").replace(b'\\"', b"")
        if b"\\u0000" in encoded:
            return False
    return _is_shallow(encoded)


def _is_shallow(encoded: bytes) -> bool:
    """Whether the JSON nests at most `MAX_DEPTH` levels. It must have no escaped quotes."""
    brackets = b"".join(encoded.translate(*_ONLY_BRACKETS).replace(b'""', b"").split(b'"')[::2])
    for _ in range(MAX_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    return not brackets


def _is_plain_scalar(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or (isinstance(value, int) and abs(value) < 2**63)


class _Pruner:
    """Copies JSON values in order until `room` bytes are used up."""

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
