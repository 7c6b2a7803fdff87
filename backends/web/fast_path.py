"""Types for the ASGI app's fast paths, which answer a request without going through Django."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

Scope = dict[str, Any]
Headers = list[tuple[bytes, bytes]]


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes = b""
    route: str = "other"  # `route` and `outcome` are metric labels.
    outcome: str = ""
    path: str | None = None  # A file to send in place of `body`.


FastPath = Callable[[Scope], Awaitable[Reply | None]]  # None means "not handled here".
