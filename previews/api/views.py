from collections.abc import Set
from typing import Any

from django.http.response import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from backends.counters import Limit
from fetcher import links
from fetcher.urls import InvalidURL
from moderation import audit, targets
from moderation.api.base import KeyedView
from moderation.api.problems import Problem, problem_of
from moderation.models import Action, Scope
from previews import cards, presenting, text_links
from previews.api.queries import MAX_BATCH, BatchQuery, PreviewQuery, RefreshQuery
from previews.cards import Answer, Terms
from previews.shapes import CardData, Raw, Status

RETRY_SECONDS = 1


class CardView(KeyedView):
    scope = Scope.PREVIEW

    def terms(self, *, fetch: bool = True) -> Terms:
        return Terms(self.fetch_limits, self.caller.max_card_age, fetch)

    def ask(self, link: links.Link, *, fetch: bool = True) -> Answer:
        answer = cards.request(link, self.terms(fetch=fetch))
        if not (fetch or answer.is_known):
            raise Problem(404, "There is no card for this link, and fetch is false.")
        return answer

    def refresh(self, link: links.Link) -> Answer:
        terms = self.terms()
        if Scope.MODERATE not in self.caller.scopes:
            terms = terms._replace(limits=[*terms.limits, Limit(f"refresh:{link.key}", 1)])
            return cards.refresh(link, terms)
        answer = cards.refresh(link, terms)
        audit.record(self.caller.actor, Action.REFRESH, targets.of_link(link.url))
        return answer

    def respond_with(self, answer: Answer, query: dict[str, Any]) -> HttpResponseBase:
        def respond() -> Response:
            card = answer.card
            body = _with_extras(card, answer, query["include"])
            if card.status == Status.PENDING:
                return Response(body, 202, headers={"Retry-After": str(RETRY_SECONDS)})
            return Response(body)

        return self.respond_after([answer.watch], query["wait"], respond)


class PreviewView(CardView):
    def get(self, request: Request) -> HttpResponseBase:
        """The card of a link, fetched if it is new."""
        query = _validated(PreviewQuery(data=request.query_params))
        link = links.link_to(query["url"], query["lang"])
        return self.respond_with(self.ask(link, fetch=query["fetch"]), query)


class RefreshView(CardView):
    def post(self, request: Request) -> HttpResponseBase:
        """Fetch a link anew. Once a minute for each link, unless the key may moderate."""
        query = _validated(RefreshQuery(data=request.data))
        return self.respond_with(self.refresh(links.link_to(query["url"], query["lang"])), query)


class BatchView(CardView):
    def post(self, request: Request) -> HttpResponseBase:
        """The cards of up to 20 links, given as a list or found in a message."""
        query = _validated(BatchQuery(data=request.data))
        if "text" in query:
            inputs, skipped = text_links.find(query["text"], MAX_BATCH)
        else:
            inputs, skipped = query["urls"][:MAX_BATCH], len(query["urls"][MAX_BATCH:])
        outcomes = [(given, self._outcome(given, query)) for given in inputs]

        def respond() -> Response:
            results = [_result(given, outcome, query["include"]) for given, outcome in outcomes]
            return Response({"results": results, "skipped": skipped})

        watches = [outcome.watch for _, outcome in outcomes if isinstance(outcome, Answer)]
        return self.respond_after(watches, query["wait"], respond)

    def _outcome(self, given: object, query: dict[str, Any]) -> Answer | Problem:
        try:
            if not isinstance(given, str):
                raise InvalidURL("The URL must be a string.")
            return self.ask(links.parse_link(given, query["lang"]), fetch=query["fetch"])
        except Exception as error:
            if problem := problem_of(error):
                return problem
            raise


def _validated(query: Serializer[Any]) -> dict[str, Any]:
    query.is_valid(raise_exception=True)
    return dict(query.validated_data)


def _with_extras(card: CardData, answer: Answer, include: Set[str]) -> CardData | Raw:
    return presenting.with_raw(card, answer.raw) if "raw" in include else card


def _result(given: object, outcome: Answer | Problem, include: Set[str]) -> dict[str, Any]:
    if isinstance(outcome, Answer):
        return {"input": given, "card": _with_extras(outcome.card, outcome, include)}
    error = outcome.as_dict()
    if seconds := outcome.headers.get("Retry-After"):
        error["retry_after"] = int(seconds)
    return {"input": given, "error": error}
