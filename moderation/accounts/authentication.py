"""API key authentication, and the check of the key's scope."""

from typing import Any

from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from moderation.accounts import keys


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, keys.Caller]:
        key = self.key_in(request)
        if not key:
            raise exceptions.NotAuthenticated(
                "Send an API key as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'."
            )
        caller = keys.find_caller(key)
        if caller is None:
            raise exceptions.AuthenticationFailed("The API key is unknown or has been revoked.")
        return None, caller

    def key_in(self, request: Request) -> str:
        headers = request.headers
        return keys.presented(headers.get("Authorization", ""), headers.get("X-API-Key", ""))

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasScope(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        scope = view.required_scope()
        self.message = f"This needs a key with the '{scope}' scope."
        return isinstance(request.auth, keys.Caller) and scope in request.auth.scopes
