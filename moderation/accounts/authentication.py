"""Authentication by API key or token, and the check of the key's scope."""

from typing import Any

from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from moderation.accounts import keys, tokens


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, keys.Caller]:
        key = self.key_in(request)
        if not key:
            raise exceptions.NotAuthenticated(
                "Send an API key as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'."
            )
        caller = keys.find_caller(key)
        if caller is None and key.startswith(tokens.PREFIX):
            raise exceptions.AuthenticationFailed(
                "The token is invalid or has expired, or its key has been revoked."
            )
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
        if isinstance(request.auth, keys.Caller) and request.auth.is_token:
            self.message = "A token only reads cards. This needs an API key."
            return bool(view.takes_tokens)
        scope = view.required_scope()
        self.message = f"This needs a key with the '{scope}' scope."
        return isinstance(request.auth, keys.Caller) and scope in {None, *request.auth.scopes}
