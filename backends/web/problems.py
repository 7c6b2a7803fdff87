"""Errors as RFC 9457 problem JSON, each with a stable `code`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import msgspec
from django.core.exceptions import BadRequest, PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpResponse
from rest_framework import exceptions

from backends.db import database
from backends.db.errors import QueryTimeout, outage_of
from backends.errors import InvalidInput, RateLimited

CONTENT_TYPE = "application/problem+json"
OUTAGE_RETRY_SECONDS = 2

CODES = {
    400: "invalid_request",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    415: "unsupported_media_type",
    429: "rate_limited",
    500: "internal_error",
    503: "unavailable",
}


@dataclass(eq=False)
class Problem(Exception):
    status: int
    detail: str
    code: str = ""
    headers: dict[str, str] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code or CODES.get(self.status, "invalid_request"),
            "detail": self.detail.encode(errors="replace").decode(),
        }

    def as_response(self) -> HttpResponse:
        body = msgspec.json.encode(self.as_dict())
        return HttpResponse(body, CONTENT_TYPE, self.status, headers=self.headers)


def problem_of(error: Exception) -> Problem | None:
    """The error response for an exception. None for an unexpected one, which is a bug."""
    match error:
        case Problem():
            return error
        case InvalidInput():
            return Problem(400, str(error), error.code)
        case RateLimited():
            return Problem(429, str(error), headers={"Retry-After": str(error.retry_after)})
        case exceptions.APIException():
            return _from_rest_framework(error)
        case Http404():
            return Problem(404, "There is nothing at this address.")
        case PermissionDenied():
            return Problem(403, str(error) or "This is not allowed.")
        case BadRequest() | SuspiciousOperation():
            return Problem(400, str(error))
    return outage(error) if isinstance(error, database.OUTAGE_ERRORS) else None


def outage(error: Exception) -> Problem:
    cause = outage_of(error)
    code = "query_timeout" if isinstance(cause, QueryTimeout) else ""
    return Problem(503, str(cause), code, {"Retry-After": str(OUTAGE_RETRY_SECONDS)})


def handle(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """DRF's exception handler."""
    problem = problem_of(error)
    return problem.as_response() if problem else None


def _from_rest_framework(error: exceptions.APIException) -> Problem:
    errors = list(_flatten_errors(error.detail))
    detail = " ".join(f"{path}: {text}" if path else text for path, text in errors[:10])
    is_url = any(getattr(text, "code", "") == "invalid_url" for _, text in errors)
    headers = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else {}
    return Problem(error.status_code, detail, "invalid_url" if is_url else "", headers)


def _flatten_errors(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            step = "" if name == "non_field_errors" else str(name)
            yield from _flatten_errors(inner, ".".join(filter(None, (path, step))))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flatten_errors(inner, path)
    else:
        yield path, detail
