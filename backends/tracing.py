"""The id that ties a request's log lines to those of the tasks that it caused."""

import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="")

_HARMLESS = re.compile(rb"[\w-]{1,64}")


@contextmanager
def on_behalf_of(identifier: str) -> Iterator[None]:
    token = request_id.set(identifier)
    try:
        yield
    except Exception as error:
        vars(error).setdefault("request_id", identifier)  # It is logged further out.
        raise
    finally:
        request_id.reset(token)


def id_behind(errors: Iterable[BaseException]) -> str:
    """The id on whose behalf one of these errors was raised."""
    return next((found for error in errors if (found := vars(error).get("request_id"))), "")


def id_of(headers: Mapping[bytes, bytes]) -> str:
    """The caller's own X-Request-ID if it is harmless, else a new one."""
    given = headers.get(b"x-request-id", b"")
    return given.decode() if _HARMLESS.fullmatch(given) else secrets.token_hex(8)
