import time
from collections.abc import Callable
from typing import Any, NamedTuple

from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from backends.counters import Limit
from backends.errors import RateLimited
from backends.web.problems import Problem, problem_of
from fetcher import links
from fetcher.urls import InvalidURL, typed_address
from moderation.accounts import usage
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.accounts.openapi import errors
from moderation.models import Scope
from previews import cards, signals
from previews.api import includes, responses
from previews.api.batches import Batch
from previews.api.parameters import BatchQuery, PreviewQuery, RefreshQuery
from previews.card_data import Status
from previews.cards import PendingCard, RequestOptions
from previews.upkeep import refreshes

RETRY_SECONDS = 1
RETRY_HEADER = {"Retry-After": str(RETRY_SECONDS)}
CARD_RESPONSES = {
    200: OpenApiResponse(responses.CardSerializer, "The card, also of a link that cannot be read."),
    202: OpenApiResponse(responses.CardSerializer, "What is known so far. Ask again in a second."),
    **errors(404, 429),
}


class _Requested(NamedTuple):
    answer: PendingCard
    address: str


class CardView(KeyedView):
    """The base of the routes that request or refresh cards within the caller's limits."""

    scope = Scope.PREVIEW
    takes_tokens = True

    def terms(self, *, fetch: bool = True) -> RequestOptions:
        return RequestOptions(self.fetch_limits, self.caller.max_card_age, fetch)

    def ask(self, link: links.Link, *, fetch: bool = True, sections: bool = False) -> PendingCard:
        answer = cards.request(link, self.terms(fetch=fetch)._replace(sections=sections))
        if not (fetch or answer.is_known):
            raise Problem(404, "There is no card for this link, and fetch is false.")
        return answer

    def refresh(self, link: links.Link, *, sections: bool = False) -> PendingCard:
        self.require_key("A refresh")
        terms = self.terms()._replace(sections=sections)
        moderates = Scope.MODERATE in self.caller.scopes
        once = [] if moderates else [Limit(f"refresh:{link.key}", 1)]
        answer = cards.refresh(link, terms._replace(limits=[*terms.limits, *once]))
        refreshes.follow_up(answer, self.caller.actor if moderates else None, terms)
        return answer

    def require_key(self, wish: str) -> None:
        if self.caller.is_token:
            raise Problem(403, f"A token only reads cards. {wish} needs an API key.")

    def respond_with(
        self, answer: PendingCard, query: dict[str, Any], *, must_be_new: bool = False
    ) -> HttpResponseBase:
        """Wait for the card as long as the query allows. Responds 202 if it is still pending."""

        def respond() -> Response:
            card = answer.card
            body = includes.added_to(card, answer, query["url"], query)
            awaits_fetch = must_be_new or includes.wants_section(query["url"], query)
            if card.status == Status.PENDING or (awaits_fetch and not answer.watch.is_done):
                return Response(body, 202, headers=RETRY_HEADER)
            return Response(body)

        return self.respond_after_all([_Requested(answer, query["url"])], query, respond)

    def respond_after_all(
        self, requested: list[_Requested], query: dict[str, Any], respond: Callable[[], Response]
    ) -> HttpResponseBase:
        """Wait for the cards. One that joined a fetch which read no sections gets its own."""
        deadline = time.monotonic() + query["wait"]

        def then() -> HttpResponseBase:
            late = [
                answer
                for answer, address in requested
                if includes.wants_section(address, query) and answer.has_missed_sections
            ]
            if not (late and query.get("fetch", True)):
                return respond()
            terms = self.terms()._replace(sections=True)
            for answer in late:
                answer.watch = cards.request(answer.link, terms).watch
            seconds_left = max(0, deadline - time.monotonic())
            return self.respond_after([answer.watch for answer in late], seconds_left, respond)

        return self.respond_after([each.answer.watch for each in requested], query["wait"], then)


class PreviewView(CardView):
    @extend_schema(
        operation_id="preview",
        summary="Get a link's card",
        tags=["cards"],
        parameters=[PreviewQuery, responses.END_USER],
        responses=CARD_RESPONSES,
        examples=responses.CARD_EXAMPLES,
    )
    def get(self, request: Request) -> HttpResponseBase:
        """The card of a link, fetched if it is new."""
        query = validated(PreviewQuery(data=request.query_params))
        link = links.link_to(query["url"], query["lang"])
        sections = includes.wants_section(query["url"], query)
        return self.respond_with(self.ask(link, fetch=query["fetch"], sections=sections), query)


class RefreshView(CardView):
    takes_tokens = False

    @extend_schema(
        operation_id="refresh",
        summary="Refresh a card",
        tags=["cards"],
        parameters=[responses.END_USER],
        request=RefreshQuery,
        responses=CARD_RESPONSES,
        examples=[responses.REFRESH_EXAMPLE, *responses.CARD_EXAMPLES],
    )
    def post(self, request: Request) -> HttpResponseBase:
        """Fetch a link anew. Once a minute for each link, unless the key may moderate."""
        query = validated(RefreshQuery(data=request.data))
        link = links.link_to(query["url"], query["lang"])
        answer = self.refresh(link, sections=includes.wants_section(query["url"], query))
        return self.respond_with(answer, query, must_be_new=True)


class BatchView(CardView):
    @extend_schema(
        operation_id="previews",
        summary="Get several cards",
        tags=["cards"],
        parameters=[responses.END_USER],
        request=BatchQuery,
        responses=responses.ResultsSerializer,
        examples=responses.BATCH_EXAMPLES,
    )
    def post(self, request: Request) -> HttpResponseBase:
        """The cards of up to 20 links, given as a list or found in a message."""
        query = validated(BatchQuery(data=request.data))
        if query.get("ref"):
            self.require_key("A ref")
        if "text" in query:
            batch = Batch.of_message(query["text"], query["markup"])
        else:
            batch = Batch.of_list(query["urls"])
        outcomes = [self._outcome(given, query) for given in batch.inputs]
        if ref := query.get("ref"):
            self._name_message(ref, outcomes, query["lang"])

        def respond() -> Response:
            return Response(batch.answer([_card_or_error(each, query) for each in outcomes]))

        requested = [outcome for outcome in outcomes if isinstance(outcome, _Requested)]
        return self.respond_after_all(requested, query, respond)

    def _name_message(self, ref: str, outcomes: list[_Requested | Problem], language: str) -> None:
        requested = (outcome for outcome in outcomes if isinstance(outcome, _Requested))
        by_link = {links.link_to(address, language): answer for answer, address in requested}
        signals.message_named.send(type(self), account=self.caller.account, ref=ref, cards=by_link)

    def _outcome(self, given: object, query: dict[str, Any]) -> _Requested | Problem:
        try:
            if not isinstance(given, str):
                raise InvalidURL("The URL must be a string.")
            address = typed_address(given)
            link = links.link_to(address, query["lang"])
            sections = includes.wants_section(address, query)
            return _Requested(self.ask(link, fetch=query["fetch"], sections=sections), address)
        except Exception as error:
            if isinstance(error, RateLimited):
                usage.count("refusals", self.caller.account.pk)
            if problem := problem_of(error):
                return problem
            raise


def _card_or_error(outcome: _Requested | Problem, query: dict[str, Any]) -> dict[str, Any]:
    if isinstance(outcome, _Requested):
        answer, address = outcome
        return {"card": includes.added_to(answer.card, answer, address, query)}
    error = outcome.as_dict()
    if seconds := outcome.headers.get("Retry-After"):
        error["retry_after"] = int(seconds)
    return {"error": error}
