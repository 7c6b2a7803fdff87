from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from backends.errors import InvalidInput
from events.models import Delivery, Webhook
from events.webhooks import manage
from fetcher import urls
from moderation import audit
from moderation.admin import helpers
from moderation.admin.base import ReadOnlyAdmin

CHANGE = "events.change_webhook"
SEARCH_HELP = "Type a part of a receiver's address, or of an account's name."


def _webhooks_matching(text: str) -> QuerySet[Webhook]:
    """The table is small, since an account has only a few webhooks."""
    return Webhook.objects.filter(Q(url__icontains=text) | Q(account__name__icontains=text))


@admin.register(Webhook)
class WebhookAdmin(ReadOnlyAdmin[Webhook]):
    """Owners make their webhooks. Staff see how they fare, and never a secret."""

    list_display = ["receiver", "account", "standing", "problem", "last_success", "history"]
    list_select_related = ["account"]
    lookups = ("account",)
    search_fields = ["url"]
    search_help_text = SEARCH_HELP
    ordering = ["-id"]
    actions = ["switch_on", "switch_off"]
    fields = [
        *("url", "account", "events", "standing", "problem", "failing_since"),
        *("last_success", "created_at", "history"),
    ]

    def search(self, queryset: QuerySet[Webhook], text: str) -> QuerySet[Webhook]:
        return queryset.filter(pk__in=_webhooks_matching(text))

    def has_switch_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(CHANGE)

    @admin.action(description="Switch on", permissions=["switch"])
    def switch_on(self, request: HttpRequest, queryset: QuerySet[Webhook]) -> None:
        webhooks = list(queryset.exclude(disabled_at=None))
        for webhook in webhooks:
            manage.switch_on(webhook, audit.staff_member(request))
        messages.success(request, f"Switched on {len(webhooks)} webhook{pluralize(webhooks)}.")

    @admin.action(description="Switch off", permissions=["switch"])
    def switch_off(self, request: HttpRequest, queryset: QuerySet[Webhook]) -> None:
        webhooks = list(queryset.filter(disabled_at=None))
        for webhook in webhooks:
            manage.switch_off(webhook, audit.staff_member(request))
        messages.success(request, f"Switched off {len(webhooks)} webhook{pluralize(webhooks)}.")

    def receiver(self, webhook: Webhook) -> str:
        return urls.host_of(webhook.url)

    def events(self, webhook: Webhook) -> str:
        return ", ".join(webhook.types)

    @admin.display(description="state")
    def standing(self, webhook: Webhook) -> str:
        if not webhook.is_enabled:
            return helpers.badge("Off", "bad")
        return helpers.badge("Failing", "warn") if webhook.failures else helpers.badge("On", "good")

    def problem(self, webhook: Webhook) -> str:
        return webhook.disabled_reason or webhook.last_error

    def last_success(self, webhook: Webhook) -> str:
        return helpers.ago(webhook.delivered_at) if webhook.delivered_at else "never"

    @admin.display(description="deliveries")
    def history(self, webhook: Webhook) -> str:
        page = helpers.address("events_delivery_changelist", webhook=str(webhook.pk))
        return helpers.link(page, "Show")


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin[Delivery]):
    list_display = ["event", "webhook", "standing", "error", "last_attempt"]
    list_select_related = ["event", "webhook"]
    list_filter = ["state"]
    lookups = ("webhook",)
    search_fields = ["webhook__url"]
    search_help_text = SEARCH_HELP
    ordering = ["-id"]
    actions = ["resend"]
    fields = [
        *("event", "webhook", "standing", "attempts", "attempted_at"),
        *("http_status", "error", "due_at"),
    ]

    def search(self, queryset: QuerySet[Delivery], text: str) -> QuerySet[Delivery]:
        return queryset.filter(webhook__in=_webhooks_matching(text))

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(CHANGE)

    @admin.action(description="Send again", permissions=["resend"])
    def resend(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        try:
            count = manage.resend(queryset)
        except InvalidInput as error:
            messages.error(request, str(error))
        else:
            messages.success(request, f"Queued {count:,} deliver{pluralize(count, 'y,ies')} again.")

    @admin.display(description="state")
    def standing(self, delivery: Delivery) -> str:
        tone = {"delivered": "good", "failed": "bad"}.get(delivery.state, "warn")
        return helpers.badge(delivery.get_state_display(), tone)

    def last_attempt(self, delivery: Delivery) -> str:
        return helpers.ago(delivery.attempted_at) if delivery.attempted_at else "not yet"
