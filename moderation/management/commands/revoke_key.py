from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db.models import Q

from backends.process.command_base import ServiceCommand
from moderation import audit
from moderation.accounts import keys
from moderation.management import arguments
from moderation.models import ApiKey


class Command(ServiceCommand):
    help = "Revoke an API key. Every process refuses it within two seconds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "key", type=arguments.text, help="the key, or its start as the admin shows it"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        given = options["key"].removesuffix("…")
        found = ApiKey.objects.filter(Q(digest=keys.digest(given)) | Q(start=given))[:2]
        if len(found) != 1:
            raise CommandError(
                "Several keys start like that." if found else "There is no such key."
            )
        keys.revoke(found[0], audit.shell_user())
        self.stdout.write(f"Revoked {found[0]}")
