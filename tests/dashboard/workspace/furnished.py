"""An account with one of everything, each marked with a word that no stranger may ever see."""

import time

from dashboard.people import invitations
from events import outbox
from events.models import Delivery, Event
from events.webhooks import manage
from moderation.accounts import keys
from moderation.models import Scope
from shortlinks.clicks import ledger
from tests.dashboard.workspace.support import SHELL, TARGET, Person

# What an owner can give a key. `moderate` is the operator's, and reaches every account.
SCOPES = set(Scope.values) - {Scope.MODERATE}


class Furnished:
    """`ids` fills the parameters of paths, and `key` has every scope that an owner can give."""

    def __init__(self, mark):
        self.people = {r: Person(f"{mark}-{r}", mark, r) for r in ("owner", "editor", "viewer")}
        owner = self.people["owner"]
        self.account = account = owner.account
        self.key = keys.create(account, SCOPES)
        link = owner.link(f"{TARGET}/{mark}", title=mark, tags=[mark])
        today = int(time.time() // 86400)
        ledger.record(ledger.Batch.of([((link.pk, today, False, f"{mark}.example", "DE"), 3)]))
        webhook = manage.create(account, f"https://{mark}.example/in", None, SHELL)
        event = Event(account=account, type="link.created", short_link_id=link.pk)
        outbox.append([event])
        delivery, _ = Delivery.objects.update_or_create(
            webhook=webhook, event=event, defaults={"state": "failed", "due_at": None}
        )
        report = {"outcomes": {"created": 1}, "refusals": [[2, mark]]}
        job = account.imports.create(file_name=mark, state="checked", report=report)
        self.ids = {
            "account_id": account.pk,
            "link_id": link.pk,
            "code": link.code,
            "job_id": job.pk,
            "member_id": Person(f"{mark}-colleague", mark, "viewer").member.pk,
            "invitation_id": invitations.create(account, "owner", SHELL, note=mark).pk,
            "key_id": account.keys.get().pk,
            "webhook_id": webhook.pk,
            "delivery_id": delivery.pk,
            "takedown_id": 1,
        }

    def rows(self):
        """All rows of every table that points at the account."""
        return {
            relation.related_model._meta.label + relation.field.name: list(
                relation.related_model._base_manager.filter(**{relation.field.name: self.account})
                .order_by("pk")
                .values()
            )
            for relation in self.account._meta.get_fields(include_hidden=True)
            if relation.auto_created and not relation.concrete
        } | {"deliveries": list(Delivery.objects.filter(event__account=self.account).values())}
