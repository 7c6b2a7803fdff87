"""What the ASGI front's lanes have in common. A lane answers a request without Django."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

Scope = dict[str, Any]
Headers = list[tuple[bytes, bytes]]


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes = b""
    route: str = "other"  # With `outcome`, what the metrics count it as.
    outcome: str = ""


Lane = Callable[[Scope], Awaitable[Reply | None]]  # None hands the request on.
