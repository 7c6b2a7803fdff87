"""What every route has in common in the OpenAPI description: keys, scopes and errors."""

from typing import TYPE_CHECKING, Any, cast

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers

from backends.web.problems import CONTENT_TYPE, Problem
from moderation.accounts.authentication import KeyAuthentication

if TYPE_CHECKING:  # The views' base class loads this module, through the settings.
    from moderation.accounts.keyed_view import KeyedView

MEANINGS = {
    400: "Something in the request is wrong, and the answer names it.",
    401: "The API key is missing, unknown or revoked.",
    403: "The key lacks the scope, or the link is refused.",
    404: "There is no such thing.",
    409: "The code is taken.",
    410: "What this Idempotency-Key made has been deleted since.",
    413: "The body is larger than 1 MB.",
    415: "The body is not JSON.",
    422: "This Idempotency-Key was used with another body.",
    429: "A limit is reached for now.",
    501: "The format is not one that we write.",
    503: "A part of the service is down or busy.",
}
OWN_CODES = {409: "code_taken", 410: "gone", 422: "idempotency_key_reused", 501: "not_implemented"}
NO_BODY = "No response body"  # drf-spectacular's default description.
RETRY_AFTER = {
    "description": "Seconds until it is worth asking again.",
    "schema": {"type": "integer"},
}


def errors(*statuses: int) -> dict[int, OpenApiResponse]:
    """For `extend_schema(responses=...)`: a route's errors beyond those that `AutoSchema` adds."""
    return {status: OpenApiResponse() for status in statuses}


class ProblemSerializer(serializers.Serializer[Any]):
    """An error, as in RFC 9457."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable, and meant for programs.")
    detail = serializers.CharField(help_text="The cause, for people.")


class AutoSchema(openapi.AutoSchema):
    """Adds to each route the errors that its API key, path parameters and body can cause."""

    error_serializer: type[serializers.Serializer[Any]] = ProblemSerializer
    error_media_type = CONTENT_TYPE

    def error_example(self, problem: Problem) -> dict[str, Any]:
        return problem.as_dict()

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        if operation := super().get_operation(*args, **kwargs):
            view = cast("KeyedView", self.view)
            or_token = ", or a token" if view.takes_tokens else ""
            which = f"the `{needed}`" if (needed := view.required_scope()) else "any"
            scope = f"Needs a key with {which} scope{or_token}."
            operation["description"] = f"{operation.get('description', '')}\n\n{scope}".strip()
            if "{key}" in self.path:  # The view has a second route, with the key in its path.
                operation["operationId"] += "_with_key_in_path"
                operation["tags"] = ["drop-in, with the key in the path"]
            responses = operation["responses"]
            for status in self._error_statuses(operation):
                said = responses.get(str(status), {}).get("description")
                responses[str(status)] = self._error(status, said if said != NO_BODY else None)
            operation["responses"] = dict(sorted(responses.items()))
        return operation

    def _error_statuses(self, operation: dict[str, Any]) -> set[int]:
        statuses = {400, 401, 403, 503} | (set(map(int, operation["responses"])) & set(MEANINGS))
        if "{" in self.path:
            statuses.add(404)
        return statuses | {413, 415} if "requestBody" in operation else statuses

    def _error(self, status: int, description: str | None) -> dict[str, Any]:
        content = {
            "schema": self.resolve_serializer(self.error_serializer, "response").ref,
            "example": self.error_example(
                Problem(status, MEANINGS[status], OWN_CODES.get(status, ""))
            ),
        }
        return {
            "description": description or MEANINGS[status],
            "content": {self.error_media_type: content},
            **({"headers": {"Retry-After": RETRY_AFTER}} if status in (429, 503) else {}),
        }


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = ["Bearer", "ApiKey"]

    def get_security_requirement(self, auto_schema: openapi.AutoSchema) -> list[dict[str, Any]]:
        return [{name: []} for name in self.name]  # Any one of them will do.

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> list[dict[str, Any]]:
        use = "Your API key, for every route, or a token. Fill in only one box."
        return [
            {"type": "http", "scheme": "bearer", "description": use},
            {"type": "apiKey", "in": "header", "name": "X-API-Key", "description": use},
        ]
