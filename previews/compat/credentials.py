"""Where the key is, for clients that cannot send a header."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework.request import Request

from moderation.accounts.authentication import KeyAuthentication
from moderation.accounts.openapi import KeyScheme


class KeyInQuery(KeyAuthentication):
    """Also accepts the key as `api_key` in the query."""

    def key_in(self, request: Request) -> str:
        return super().key_in(request) or request.query_params.get("api_key", "").strip()


class KeyInPath(KeyAuthentication):
    """Takes the key from /k/KEY/…, for clients that append `?url=` to an address themselves."""

    def key_in(self, request: Request) -> str:
        return str((request.parser_context or {})["kwargs"]["key"]).strip()


class KeyInQueryScheme(KeyScheme):  # type: ignore[no-untyped-call]
    target_class = KeyInQuery
    name = ["ApiKeyInQuery"]

    def get_security_requirement(self, auto_schema: AutoSchema) -> list[dict[str, Any]]:
        return [{name: []} for name in (*KeyScheme.name, *self.name)]

    def get_security_definition(self, auto_schema: AutoSchema) -> list[dict[str, Any]]:
        use = "Only for /oembed and the drop-in routes, except Microlink's."
        return [{"type": "apiKey", "in": "query", "name": "api_key", "description": use}]


class KeyInPathScheme(KeyScheme):  # type: ignore[no-untyped-call]
    """OpenAPI has no security scheme for a path, so the key is described as a parameter."""

    target_class = KeyInPath
    name: list[str] = []
