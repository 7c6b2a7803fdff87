"""What `linkcard --help` prints: our commands, and then Django's in brief."""

import textwrap

from django.core.management import ManagementUtility, get_commands, load_command_class

FIRST = ("serve", "preview", "create_key")
LIBRARIES = ("django.", "drf_", "rest_framework")
WIDTH = 80


class Program(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        if commands_only:
            return super().main_help_text(commands_only)
        apps = get_commands()
        ours = {name for name, app in apps.items() if not app.startswith(LIBRARIES)}
        in_order = [*(name for name in FIRST if name in ours), *sorted(ours.difference(FIRST))]
        inherited = ", ".join(sorted(apps.keys() - ours))
        return "\n".join(
            [
                "Usage: linkcard COMMAND [OPTIONS]\n",
                "Preview cards for any link, and short links that carry them.\n",
                "Commands:",
                *(_entry(name, load_command_class(apps[name], name).help) for name in in_order),
                "\nDjango's commands:",
                textwrap.fill(inherited, WIDTH, initial_indent="  ", subsequent_indent="  "),
                "\nFor a command's options: linkcard COMMAND --help",
            ]
        )


def _entry(name: str, summary: str) -> str:
    label = f"  {name:<15} "
    return textwrap.fill(summary, WIDTH, initial_indent=label, subsequent_indent=" " * len(label))
