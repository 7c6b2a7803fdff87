from argparse import ArgumentParser
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import transaction

from backends.errors import InvalidInput
from backends.process.command_base import ServiceCommand
from moderation import audit
from moderation.management import arguments
from moderation.models import Action, Category, Subscription
from moderation.subscriptions import manage, syncing
from moderation.subscriptions.parsing import BadList

KIND = "block list"


class Command(ServiceCommand):
    help = "Add, sync, list or remove subscribed block lists."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="subscribe to a list")
        add.add_argument("name", type=arguments.text, metavar="NAME")
        add.add_argument("source", type=arguments.text, metavar="URL_OR_FILE")
        add.add_argument(
            "--category",
            type=str.lower,
            choices=Category.values,
            default=Category.OTHER.value,
            help="the reason clients see",
        )
        add.add_argument("--minutes", type=int, default=60, help="between syncs (default: 60)")
        sync = actions.add_parser("sync", help="sync lists now")
        sync.add_argument("names", type=arguments.text, nargs="*", metavar="NAME")
        sync.add_argument(
            "--force", action="store_true", help="take a list that seems unchanged or cut"
        )
        sync.add_argument("--due", action="store_true", help="only those whose time has come")
        actions.add_parser("list", help="show the lists and how their syncs went")
        remove = actions.add_parser("remove", help="unsubscribe, which unblocks its entries")
        remove.add_argument("name", type=arguments.text, metavar="NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        getattr(self, f"_{options['action']}")(**options)

    def _add(self, name: str, source: str, category: str, minutes: int, **_: Any) -> None:
        try:
            source = manage.source_of(source)
            subscription = manage.called(name) or Subscription(name=name, source=source)
            if subscription.source != source:
                raise InvalidInput(f"The list {subscription} has another address. Remove it first.")
            subscription.category = category
            subscription.interval = timedelta(minutes=max(0, min(minutes, 10**6)))
            subscription.full_clean(exclude=["validators", "changed_at", "synced_at"])
        except InvalidInput as error:
            raise CommandError(str(error), returncode=2) from None
        except ValidationError as error:
            causes = (f"{field}: {' '.join(found)}" for field, found in error.message_dict.items())
            raise CommandError(" ".join(causes), returncode=2) from None
        action = Action.CHANGE if subscription.pk else Action.ADD
        with transaction.atomic():
            manage.save(subscription)
            note = f"Category: {category}; From: {subscription.origin}"
            audit.record(audit.shell_user(), action, subscription.name, note, kind=KIND)
        self.stdout.write(
            f"{action.label} {subscription}. A running service syncs it within a minute, "
            "and `block_list sync` does at once."
        )

    def _sync(self, names: list[str], force: bool, due: bool, **_: Any) -> None:
        chosen: Iterable[Subscription] = [_named(name) for name in names]
        failed = []
        for subscription in syncing.due() if due else chosen or self._all():
            try:
                self.stdout.write(f"{subscription}: {syncing.sync(subscription, force=force)}.")
            except BadList as error:
                kept = f"The last good list stays in force: {subscription.contents}."
                failed.append(f"{subscription}: {error} {kept if subscription.entries else ''}")
        if failed and not due:  # Beat's runs report through the log and the metrics.
            raise CommandError("\n".join(map(str.rstrip, failed)))

    def _list(self, **_: Any) -> None:
        for each in self._all():
            synced = f"synced {each.synced_at:%F %R} UTC" if each.synced_at else "not synced yet"
            self.stdout.write(
                f"{each} ({each.category}, {each.origin}): {each.contents}; {synced}."
            )
            if each.failure:
                self.stdout.write(f"  The last sync failed: {each.failure}")

    def _remove(self, name: str, **_: Any) -> None:
        subscription = _named(name)
        with transaction.atomic():
            audit.record(audit.shell_user(), Action.DELETE, subscription.name, kind=KIND)
            manage.remove(subscription)
        self.stdout.write(f"Removed {subscription} with its {subscription.contents}.")

    def _all(self) -> list[Subscription]:
        if not (subscriptions := list(Subscription.objects.order_by("name"))):
            self.stdout.write("No block list is subscribed.")
        return subscriptions


def _named(name: str) -> Subscription:
    if subscription := manage.called(name):
        return subscription
    names = ", ".join(Subscription.objects.order_by("name").values_list("name", flat=True))
    raise CommandError(f"There is no list called {name}. Subscribed: {names or 'none'}.")
