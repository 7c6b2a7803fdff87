"""An HTTP response whose body is read lazily, and never past a limit."""

from collections.abc import Mapping
from dataclasses import dataclass

import urllib3

from fetcher.egress import compression, wire
from fetcher.egress.limits import MAX_HEAD_BYTES, TransferLimits
from fetcher.failures import Failure, FetchError

MAX_PIECES = 32_768  # A body sent in one-byte chunks would otherwise cost seconds of CPU.
LEAST_MEAN_PIECE = 1024  # A block list may have more pieces, if they are not small.

# Repeats of these headers cannot be joined by commas, so the first one is used.
_FIRST_WINS = frozenset({"location", "content-length", "etag", "last-modified"})


@dataclass(frozen=True)
class Body:
    """The bytes received. If they are truncated, `cut_by` gives the reason."""

    data: bytes
    cut_by: Failure | None = None


class Response:
    def __init__(self, raw: urllib3.HTTPResponse, budget: TransferLimits) -> None:
        self.status = raw.status
        self.headers: Mapping[str, str] = {
            name.lower(): _header_text(name.lower(), raw.headers.getlist(name))
            for name in raw.headers
        }
        # The raw headers: repeats stay separate, and bytes are decoded as Latin-1.
        self.header_lines = [(name.lower(), value) for name, value in raw.headers.items()]
        self._is_empty = raw.length_remaining == 0
        self._source = compression.decompressed(raw, budget)
        self._budget = budget
        self._data = bytearray()
        self._pieces = 0
        self._ended = False
        self._cut_by: Failure | None = None

    @property
    def is_read_whole(self) -> bool:
        """Whether the body has been read to its end, so that nothing of it is still to come."""
        return self._is_empty or (self._ended and self._cut_by is None)

    def peek(self, count: int) -> bytes:
        """Up to `count` decompressed bytes from the start, without consuming them."""
        self._fill(count)
        return bytes(self._data[:count])

    def read(self, limit: int) -> Body:
        """The decompressed body from its start, up to `limit` bytes. Never raises."""
        self._fill(limit + 1)
        if len(self._data) > limit:
            return Body(bytes(memoryview(self._data)[:limit]), Failure.TOO_LARGE)
        return Body(bytes(self._data), self._cut_by)

    def _fill(self, count: int) -> None:
        # The margin is for TLS records and chunk sizes, which the socket counts too.
        self._budget.max_bytes = max(self._budget.max_bytes, MAX_HEAD_BYTES + count + count // 16)
        try:
            with wire.as_fetch_errors():
                while len(self._data) < count and not self._ended:
                    self._take_piece()
        except FetchError as error:
            self._end(Failure.CONNECTION if error.failure is Failure.TLS else error.failure)

    def _take_piece(self) -> None:
        piece = next(self._source, b"")
        self._data += piece
        self._pieces += 1
        if not piece:
            self._end(None)
        elif self._pieces > max(MAX_PIECES, len(self._data) // LEAST_MEAN_PIECE):
            self._end(Failure.TOO_LARGE)

    def _end(self, cut_by: Failure | None) -> None:
        self._ended = True
        self._cut_by = cut_by


def _header_text(name: str, values: list[str]) -> str:
    if len(values) == 1 or name in _FIRST_WINS:
        value = values[0]
    else:
        value = _last_type(values) if name == "content-type" else ", ".join(values)
    try:
        return value.encode("latin-1").decode()
    except UnicodeError:
        return value


def _last_type(values: list[str]) -> str:
    """The last Content-Type. As in browsers, a repeat without parameters keeps the charset."""
    types = [value for value in reversed(values) if "/" in value and value != "*/*"] or [""]
    return next((value for value in types if value.startswith(f"{types[0]};")), types[0])
