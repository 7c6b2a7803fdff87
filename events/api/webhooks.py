from django.conf import settings
from django.utils.http import urlencode
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from backends.web.problems import Problem
from events.api import examples, serializers
from events.models import Delivery, EventType, Webhook
from events.webhooks import manage
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.models import Scope


@extend_schema(tags=["events"])
class OwnWebhooksView(KeyedView):
    scope = Scope.WEBHOOKS

    def webhook(self, pk: int) -> Webhook:
        webhook = manage.of_account(self.caller.account).filter(pk=pk).first()
        if webhook is None:
            raise Problem(404, "Your account has no webhook with this id.")
        return webhook


class WebhooksView(OwnWebhooksView):
    @extend_schema(
        operation_id="list_webhooks",
        responses=serializers.WebhookListSerializer,
        examples=examples.WEBHOOKS,
    )
    def get(self, request: Request) -> Response:
        """The account's webhooks, without their secrets."""
        webhooks = manage.of_account(self.caller.account)
        return Response(serializers.WebhookListSerializer({"results": webhooks}).data)

    @extend_schema(
        operation_id="create_webhook",
        request=serializers.NewWebhookSerializer,
        responses={201: serializers.CreatedWebhookSerializer},
        examples=examples.NEW_WEBHOOK,
    )
    def post(self, request: Request) -> Response:
        """Have the account's events posted to an address, signed as Standard Webhooks."""
        given = validated(serializers.NewWebhookSerializer(data=request.data))
        allowed = EventType.readable_with(self.caller.scopes | {Scope.PREVIEW})
        types = given.get("types") or allowed
        if not set(types) <= set(allowed):
            raise Problem(403, "Events of short links need a key with the 'links' scope.")
        webhook = manage.create(self.caller.account, given["url"], types, self.caller.actor)
        return Response(serializers.CreatedWebhookSerializer(webhook).data, 201)


class WebhookView(OwnWebhooksView):
    @extend_schema(
        operation_id="get_webhook",
        responses=serializers.WebhookSerializer,
        examples=examples.WEBHOOK,
    )
    def get(self, request: Request, id: int) -> Response:
        """One webhook, and how its receiver has been answering."""
        return Response(serializers.WebhookSerializer(self.webhook(id)).data)

    @extend_schema(
        operation_id="switch_webhook",
        request=serializers.WebhookChangeSerializer,
        responses=serializers.WebhookSerializer,
        examples=examples.CHANGE,
    )
    def patch(self, request: Request, id: int) -> Response:
        """Switch a webhook on or off."""
        webhook = self.webhook(id)
        given = validated(serializers.WebhookChangeSerializer(data=request.data))
        switch = manage.switch_on if given["enabled"] else manage.switch_off
        switch(webhook, self.caller.actor)
        return Response(serializers.WebhookSerializer(webhook).data)

    @extend_schema(operation_id="delete_webhook", request=None, responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Delete a webhook with its deliveries."""
        manage.delete(self.webhook(id), self.caller.actor)
        return Response(status=204)


class DeliveriesView(OwnWebhooksView):
    @extend_schema(
        operation_id="list_deliveries",
        parameters=[serializers.DeliveryQuery],
        responses=serializers.DeliveryListSerializer,
        examples=examples.DELIVERIES,
    )
    def get(self, request: Request, id: int) -> Response:
        """A webhook's deliveries, newest first."""
        query = validated(serializers.DeliveryQuery(data=request.query_params))
        found, limit = manage.deliveries(self.webhook(id)), query["limit"]
        if "state" in query:
            found = found.filter(state=query["state"])
        if "before" in query:
            found = found.filter(pk__lt=query["before"])
        rows, onward = list(found[: limit + 1]), None
        if rows[limit:]:
            older = urlencode({**query, "before": rows[limit - 1].pk})
            onward = f"{settings.LINKCARD_PUBLIC_URL}{request.path}?{older}"
        page = {"results": rows[:limit], "next": onward}
        return Response(serializers.DeliveryListSerializer(page).data)


class ResendView(OwnWebhooksView):
    @extend_schema(
        operation_id="resend_delivery",
        request=None,
        responses={202: serializers.ResentSerializer},
        examples=examples.RESENT,
    )
    def post(self, request: Request, id: int, delivery_id: int) -> Response:
        """Send one delivery again, whether or not it arrived."""
        count = manage.resend(self.webhook(id).deliveries.filter(pk=delivery_id))
        if not count:
            raise Problem(404, "This webhook has no delivery with this id.")
        return Response({"resent": count}, 202)


class ResendFailedView(OwnWebhooksView):
    @extend_schema(
        operation_id="resend_failed_deliveries",
        request=None,
        responses={202: serializers.ResentSerializer},
        examples=examples.RESENT,
    )
    def post(self, request: Request, id: int) -> Response:
        """Send all of a webhook's failed deliveries again."""
        failed = self.webhook(id).deliveries.filter(state=Delivery.State.FAILED)
        return Response({"resent": manage.resend(failed)}, 202)
