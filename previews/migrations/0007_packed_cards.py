"""Neither step rewrites the table or blocks its writers. Old rows stay as they are."""

from collections.abc import Callable
from typing import Any

from django.db import migrations, models

FULL_INDEX = "previews_card_url_key_f01e7dad"
PARTIAL_INDEX = "card_in_language"


def replacing(old: str, new: str, condition: str = "") -> Callable[[Any, Any], None]:
    def replace(apps: Any, schema_editor: Any) -> None:
        how = "CONCURRENTLY" if schema_editor.connection.vendor == "postgresql" else ""
        schema_editor.execute(f"DROP INDEX {how} IF EXISTS {new}")  # Left by an interrupted run.
        schema_editor.execute(f"CREATE INDEX {how} {new} ON previews_card (url_key) {condition}")
        schema_editor.execute(f"DROP INDEX {how} IF EXISTS {old}")

    return replace


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("previews", "0006_terms")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.RunPython(
                    replacing(FULL_INDEX, PARTIAL_INDEX, "WHERE language > ''"),
                    replacing(PARTIAL_INDEX, FULL_INDEX),
                )
            ],
            state_operations=[
                migrations.AlterField(
                    model_name="card",
                    name="url_key",
                    field=models.CharField(help_text="Shared by all languages.", max_length=32),
                ),
                migrations.AddIndex(
                    model_name="card",
                    index=models.Index(
                        condition=models.Q(language__gt=""), fields=["url_key"], name=PARTIAL_INDEX
                    ),
                ),
            ],
        ),
        migrations.AddField(model_name="card", name="packed", field=models.BinaryField(null=True)),
    ]
