"""An account's webhooks, and their deliveries."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize

from backends.errors import InvalidInput
from backends.web.problems import Problem
from dashboard.models import Membership, Role
from dashboard.workspace import once, pages
from dashboard.workspace.access import member_view
from events.models import Delivery, EventType, Webhook
from events.webhooks import manage
from moderation import audit
from moderation.models import Action

DELIVERIES = 50


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address", widget=forms.TextInput({"inputmode": "url", "placeholder": "https://"})
    )
    types = forms.MultipleChoiceField(
        label="Send when",
        choices=EventType.choices,
        initial=[value for value in EventType.values if value.startswith("link.")],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )


@member_view(Role.OWNER)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    form = WebhookForm(request.POST or None)
    try:
        if form.is_valid():
            return _create(request, member, form.cleaned_data["url"], form.cleaned_data["types"])
    except InvalidInput as error:
        form.add_error("url", str(error))
    return pages.render(
        request,
        "settings/webhooks",
        member,
        status=400 if form.errors else 200,
        form=form,
        webhooks=manage.of_account(member.account),
    )


@member_view(Role.OWNER)
def show(request: HttpRequest, member: Membership, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(manage.of_account(member.account), pk=webhook_id)
    if request.method != "POST":
        latest = manage.deliveries(webhook)[:DELIVERIES]
        return pages.render(request, "settings/webhook", member, webhook=webhook, deliveries=latest)
    match request.POST.get("action"):
        case "delete":
            manage.delete(webhook, member.actor)
            messages.success(request, "The webhook is deleted.")
            return pages.go_to("webhooks", member)
        case "on":
            manage.switch_on(webhook, member.actor)
        case "off":
            manage.switch_off(webhook, member.actor)
        case "resend":
            count = _resend_failed(webhook, member.actor)
            messages.info(request, f"Queued {count:,} failed deliver{pluralize(count, 'y,ies')}.")
        case _:
            raise Problem(400, "The form names no action.")
    return pages.go_to("webhook", member, webhook.pk)


def _create(request: HttpRequest, member: Membership, url: str, types: list[str]) -> HttpResponse:
    with once.first_time(request, member) as is_first:
        if not is_first:
            messages.warning(request, "That secret was shown once. If you missed it, start again.")
            return pages.go_to("webhooks", member)
        webhook = manage.create(member.account, url, types, member.actor)
    return pages.render(
        request,
        "settings/secret",
        member,
        heading="The webhook's signing secret",
        advice="Copy it now: it is not shown again. Your receiver checks each delivery with it.",
        secret=webhook.secret,
        back=pages.address("webhooks", member),
    )


@transaction.atomic
def _resend_failed(webhook: Webhook, actor: audit.Actor) -> int:
    count = manage.resend(manage.deliveries(webhook).filter(state=Delivery.State.FAILED))
    if count:
        audit.record(actor, Action.CHANGE, str(webhook), f"Resent: {count}.", kind="webhook")
    return count
