"""The route that makes tokens for browsers."""

import time
from datetime import UTC, datetime
from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from moderation.accounts import keys, tokens
from moderation.accounts.authentication import KeyAuthentication
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.models import Scope

DEFAULT_SECONDS = 15 * 60
MAX_SECONDS = 24 * 3600
MAX_END_USER = 200


class TokenSerializer(serializers.Serializer[Any]):
    end_user = serializers.CharField(
        write_only=True,
        max_length=MAX_END_USER,
        help_text="Your name for the user, as in X-End-User. The token's holder can read it.",
    )
    expires_in = serializers.IntegerField(
        write_only=True,
        min_value=1,
        max_value=MAX_SECONDS,
        default=DEFAULT_SECONDS,
        help_text="In seconds.",
    )
    token = serializers.CharField(read_only=True, help_text="Send it like a key.")
    expires_at = serializers.DateTimeField(read_only=True)


class TokensView(KeyedView):
    scope = Scope.PREVIEW

    @extend_schema(
        operation_id="create_token",
        summary="Make a token for a browser",
        tags=["cards"],
        request=TokenSerializer,
        responses={201: TokenSerializer},
        examples=[
            OpenApiExample("An hour", {"end_user": "ada", "expires_in": 3600}, request_only=True),
            OpenApiExample(
                "A token",
                {"token": "lct_WyI5ZjJj.Qm9vaw", "expires_at": "2026-01-05T11:00:00Z"},
                response_only=True,
            ),
        ],
    )
    def post(self, request: Request) -> Response:
        """A token only reads cards, within one user's limit. It ends with the key that made it."""
        given = validated(TokenSerializer(data=request.data))
        expires_at = round(time.time()) + given["expires_in"]
        key_digest = keys.digest(KeyAuthentication().key_in(request))
        made = {
            "token": tokens.sign(tokens.Claims(key_digest, given["end_user"], expires_at)),
            "expires_at": datetime.fromtimestamp(expires_at, UTC),
        }
        return Response(TokenSerializer(made).data, 201, headers={"Cache-Control": "no-store"})
