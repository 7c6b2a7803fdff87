from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from linkcard import doctor
from linkcard.doctor.runner import examine


class Command(BaseCommand):
    help = "Check the settings and every connection, and say what to fix."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "role",
            nargs="?",
            choices=("trusted", "fetch", "headless"),
            default="trusted",
            help="the kind of process to check; fetch or headless for an isolated worker",
        )
        parser.add_argument("--timeout", type=int, default=20, help="seconds to wait for answers")

    def handle(self, *args: Any, role: str, timeout: int, **options: Any) -> None:
        if not 1 <= timeout <= 3600:
            raise CommandError("--timeout must be from 1 to 3600.")
        faults = []
        for name, (verdict, text) in examine(doctor.checks_for(role), timeout):
            self.stdout.write(f"{verdict:8}{name:12}{text}")
            if verdict == "FAULT":
                faults.append(name)
        if faults:
            raise CommandError(f"To be mended: {', '.join(faults)}.")
