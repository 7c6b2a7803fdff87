"""The base of every API view: JSON only, and an API key with the view's scope."""

from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any, cast

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from rest_framework import authentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import APIView

from backends.counters import Limit
from backends.waiting import Watch
from backends.web import long_poll
from backends.web.json_codecs import JSONParser, JSONRenderer
from moderation.accounts import keys, quotas, usage
from moderation.accounts.authentication import HasScope, KeyAuthentication
from moderation.models import Scope


def validated(given: BaseSerializer[Any]) -> Any:
    given.is_valid(raise_exception=True)
    return given.validated_data


class KeyedView(APIView):
    scope: Scope | None  # None lets any key in.
    takes_tokens = False  # True only for a route that reads cards.

    authentication_classes: Sequence[type[authentication.BaseAuthentication]] = [KeyAuthentication]
    permission_classes = [HasScope]
    renderer_classes = [JSONRenderer]
    parser_classes = [JSONParser]

    @property
    def caller(self) -> keys.Caller:
        return cast("keys.Caller", self.request.auth)

    @property
    def fetch_limits(self) -> list[Limit]:
        return quotas.limits_of(self.caller, self.request.headers.get("X-End-User", ""))

    def required_scope(self) -> Scope | None:
        return self.scope

    def perform_authentication(self, request: Request) -> None:
        super().perform_authentication(request)
        if isinstance(request.auth, keys.Caller):
            usage.count("requests", self.caller.account.pk)

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            usage.count("refusals", self.caller.account.pk)
        return super().finalize_response(request, response, *args, **kwargs)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # Always answer in JSON.

    def respond_after(
        self, watches: Sequence[Watch[Any]], seconds: float, respond: Callable[[], HttpResponseBase]
    ) -> HttpResponseBase:
        """Long poll: wait without holding a thread, then answer with `respond`."""

        def finish(request: HttpRequest) -> HttpResponseBase:
            try:
                response = respond()
            except Exception as error:
                response = self.handle_exception(error)
            return self.finalize_response(self.request, cast(Response, response))

        return long_poll.respond_after(self.request, watches, seconds, finish)
