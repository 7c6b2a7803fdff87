"""The requests and responses of the feed and the webhook routes."""

from typing import Any

from rest_framework import serializers

from events.models import Delivery, EventType, Webhook
from moderation.api.fields import AddressField
from previews.api.parameters import WaitField
from previews.api.responses import CardSerializer

MAX_WAIT = 30
MAX_PAGE = 1000
MAX_ID = 2**63 - 1

Shape = serializers.Serializer[Any]


class FeedQuery(Shape):
    since = serializers.IntegerField(
        min_value=0,
        max_value=MAX_ID,
        required=False,
        help_text="The cursor of an earlier answer. Without it, the oldest event that is kept.",
    )
    wait = WaitField(default=0, most=MAX_WAIT, meaning="Seconds to wait for an event.")
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE, default=100)


class EventSerializer(Shape):
    """Also the body of a webhook's request. The card or link is as it stands when it is sent."""

    id = serializers.IntegerField(help_text="Later events have higher ids.")
    type = serializers.ChoiceField(EventType.values)
    at = serializers.DateTimeField()
    refs = serializers.ListField(child=serializers.CharField(), help_text="Your messages.")
    url = serializers.CharField(allow_null=True, help_text="The link, or the short link.")
    card = CardSerializer(allow_null=True)
    link = serializers.DictField(
        allow_null=True, help_text="The short link, as its routes give it."
    )


class EventFeedSerializer(Shape):
    results = EventSerializer(many=True)
    cursor = serializers.IntegerField(help_text="Send it as `since` next time.")
    next = serializers.CharField(allow_null=True, help_text="The next page, if there is one yet.")


class NewWebhookSerializer(Shape):
    url = AddressField(help_text="Where events are posted.")
    types = serializers.ListField(
        child=serializers.ChoiceField(EventType.values),
        required=False,
        allow_null=True,
        min_length=1,
        help_text="By default all card events, and link events if the key has the `links` scope.",
    )


class WebhookSerializer(serializers.ModelSerializer[Webhook]):
    types = serializers.ListField(child=serializers.ChoiceField(EventType.values))
    enabled = serializers.BooleanField(source="is_enabled")

    class Meta:
        model = Webhook
        fields = [
            *("id", "url", "types", "enabled", "created_at", "delivered_at"),
            *("failing_since", "last_error", "disabled_at", "disabled_reason"),
        ]


class CreatedWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(help_text="Checks the signatures. It is shown only here.")

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class WebhookListSerializer(Shape):
    results = WebhookSerializer(many=True)


class WebhookChangeSerializer(Shape):
    enabled = serializers.BooleanField()


class DeliveryQuery(Shape):
    state = serializers.ChoiceField(Delivery.State.values, required=False)
    before = serializers.IntegerField(
        min_value=1, max_value=MAX_ID, required=False, help_text="A delivery's id, for paging."
    )
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE, default=100)


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    event_id = serializers.IntegerField()
    type = serializers.ChoiceField(EventType.values, source="event.type")
    next_attempt_at = serializers.DateTimeField(source="due_at", allow_null=True)

    class Meta:
        model = Delivery
        fields = [
            *("id", "event_id", "type", "state", "attempts", "attempted_at"),
            *("next_attempt_at", "http_status", "error"),
        ]


class DeliveryListSerializer(Shape):
    results = DeliverySerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="The next page, of older deliveries.")


class ResentSerializer(Shape):
    resent = serializers.IntegerField(help_text="How many deliveries were queued again.")
