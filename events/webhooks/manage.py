"""Making, switching and deleting webhooks. The API, the admin and the workspace all call these."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from backends.errors import InvalidInput
from events.models import Delivery, EventType, OutboxLock, Webhook
from events.webhooks import dispatch, signatures
from fetcher import urls
from fetcher.egress import resolver
from fetcher.egress.target import RequestTarget
from fetcher.failures import FetchError
from moderation import audit
from moderation.models import Account, Action

MAX_PER_ACCOUNT = 20


@transaction.atomic
def create(
    account: Account, url: str, types: Collection[str] | None, actor: audit.Actor
) -> Webhook:
    """Make a webhook for these types, or with None for all. Raises `InvalidInput`."""
    address, wanted = checked_address(url), _checked_types(types)
    OutboxLock.hold()  # So that concurrent requests cannot pass the limit together.
    if of_account(account).count() >= MAX_PER_ACCOUNT:
        raise InvalidInput(f"An account has at most {MAX_PER_ACCOUNT} webhooks. Delete one first.")
    webhook = Webhook.objects.create(
        account=account, url=address, types=wanted, secret=signatures.new_secret()
    )
    _record(actor, Action.ADD, webhook, f"Types: {', '.join(wanted)}.")
    return webhook


def of_account(account: Account) -> QuerySet[Webhook]:
    return Webhook.objects.filter(account=account).order_by("id")


@transaction.atomic
def delete(webhook: Webhook, actor: audit.Actor) -> None:
    OutboxLock.hold()  # So that no relay is adding a delivery to it.
    if locked := Webhook.lock(webhook.pk):
        _record(actor, Action.DELETE, locked)
        locked.delete()


@transaction.atomic
def switch_on(webhook: Webhook, actor: audit.Actor) -> None:
    """Deliver the events from now on. Failed deliveries stay failed until they are sent again."""
    if (locked := Webhook.lock(webhook.pk)) and not locked.is_enabled:
        locked.disabled_at, locked.disabled_reason = None, ""
        locked.forget_failures()
        locked.save()
        _record(actor, Action.CHANGE, locked, "Switched on.")
        webhook.refresh_from_db()


@transaction.atomic
def switch_off(webhook: Webhook, actor: audit.Actor) -> None:
    OutboxLock.hold()
    if (locked := Webhook.lock(webhook.pk)) and locked.is_enabled:
        locked.switch_off("It was switched off by hand.")
        _record(actor, Action.CHANGE, locked, "Switched off.")
        webhook.refresh_from_db()


def deliveries(webhook: Webhook) -> QuerySet[Delivery]:
    """The webhook's deliveries, newest first."""
    return Delivery.objects.filter(webhook=webhook).select_related("event").order_by("-id")


@transaction.atomic
def resend(chosen: QuerySet[Delivery]) -> int:
    """Queue these deliveries again, each with a new day of attempts. Returns how many."""
    webhooks = Webhook.objects.filter(pk__in=chosen.values("webhook")).order_by("id")
    for webhook in webhooks.select_for_update(no_key=True):
        if not webhook.is_enabled:
            raise InvalidInput(f"{webhook} is switched off. Switch it on first.")
    webhooks.update(paused_until=None)
    now = timezone.now()
    transaction.on_commit(dispatch.thread.wake)
    return chosen.update(state=Delivery.State.PENDING, queued_at=now, due_at=now, attempts=0)


def checked_address(url: str) -> str:
    """The parsed address. What needs a DNS lookup is checked on each delivery instead."""
    address = urls.parse_typed(url).href.partition("#")[0]
    target = RequestTarget.of(address)
    try:
        resolver.webhook_policy().check_unresolved(target.host, target.port)
    except FetchError as error:
        hint = "The operator can allow its network with LINKCARD_WEBHOOK_NETWORKS."
        raise urls.InvalidURL(f"{error} {hint}") from None
    return address


def _checked_types(types: Collection[str] | None) -> list[str]:
    if types is not None and not (types and set(types) <= set(EventType.values)):
        raise InvalidInput(f"Choose one or more types from: {', '.join(EventType.values)}.")
    return [value for value in EventType.values if types is None or value in types]


def _record(actor: audit.Actor, action: Action, webhook: Webhook, note: str = "") -> None:
    audit.record(actor, action, str(webhook), f"Account: {webhook.account}. {note}", kind="webhook")
