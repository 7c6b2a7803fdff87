"""The request id, which links a request's log lines to those of the tasks that it started."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="")

_SAFE_ID = re.compile(rb"[\w-]{1,64}")


@contextmanager
def on_behalf_of(identifier: str) -> Iterator[None]:
    """Set the request id during the block, and attach it to any exception that escapes."""
    token = request_id.set(identifier)
    try:
        yield
    except Exception as error:
        # The error is logged after the id is reset.
        vars(error).setdefault("request_id", identifier)
        raise
    finally:
        request_id.reset(token)


def id_behind(errors: Iterable[BaseException]) -> str:
    """The request id that `on_behalf_of` attached to one of these errors, or ""."""
    return next((found for error in errors if (found := vars(error).get("request_id"))), "")


def id_of(headers: Mapping[bytes, bytes]) -> str:
    """The caller's X-Request-ID if it is safe to log, otherwise a new id."""
    given = headers.get(b"x-request-id", b"")
    return given.decode() if _SAFE_ID.fullmatch(given) else random.randbytes(8).hex()
