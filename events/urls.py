from django.urls import path

from events.api import feed, webhooks

_ONE = "api/v1/webhooks/<int:id>"

urlpatterns = [
    path("api/v1/events", feed.FeedView.as_view(), name="events"),
    path("api/v1/webhooks", webhooks.WebhooksView.as_view(), name="webhooks"),
    path(_ONE, webhooks.WebhookView.as_view(), name="webhook"),
    path(f"{_ONE}/resend", webhooks.ResendFailedView.as_view(), name="webhook-resend"),
    path(f"{_ONE}/deliveries", webhooks.DeliveriesView.as_view(), name="deliveries"),
    path(
        f"{_ONE}/deliveries/<int:delivery_id>/resend",
        webhooks.ResendView.as_view(),
        name="delivery-resend",
    ),
]
