"""Widens the tallies' primary key, which Django cannot do, and indexes the targets.

PostgreSQL builds both indexes without blocking writes. Every step can be run again.
"""

from contextlib import nullcontext
from typing import Any

from django.db import migrations, models, transaction

import shortlinks.models.links

KEY = "link_id, day, referrer, country, device, browser, variant"
TARGET = "short_link_target ON shortlinks_shortlink ((SUBSTR(url, 1, 200)), account_id)"

POSTGRESQL = [
    "DROP INDEX CONCURRENTLY IF EXISTS short_link_target",
    f"CREATE INDEX CONCURRENTLY {TARGET}",
    "DROP INDEX CONCURRENTLY IF EXISTS shortlinks_tally_key",
    f"CREATE UNIQUE INDEX CONCURRENTLY shortlinks_tally_key ON shortlinks_tally ({KEY})",
    """ALTER TABLE shortlinks_tally DROP CONSTRAINT shortlinks_tally_pkey,
    ADD CONSTRAINT shortlinks_tally_pkey PRIMARY KEY USING INDEX shortlinks_tally_key""",
]
SQLITE = [
    f"CREATE INDEX IF NOT EXISTS {TARGET}",
    f"""CREATE TABLE shortlinks_tally_new (
        link_id bigint NOT NULL, day date NOT NULL,
        referrer varchar(253) NOT NULL, country varchar(2) NOT NULL,
        device varchar(16) DEFAULT '' NOT NULL, browser varchar(16) DEFAULT '' NOT NULL,
        variant varchar(500) DEFAULT '' NOT NULL,
        clicks bigint NOT NULL, bot_clicks bigint NOT NULL, PRIMARY KEY ({KEY})
    )""",
    f"INSERT INTO shortlinks_tally_new SELECT {KEY}, clicks, bot_clicks FROM shortlinks_tally",
    "DROP TABLE shortlinks_tally",
    "ALTER TABLE shortlinks_tally_new RENAME TO shortlinks_tally",
]


def build(apps: Any, schema_editor: Any) -> None:
    is_postgresql = schema_editor.connection.vendor == "postgresql"
    with nullcontext() if is_postgresql else transaction.atomic():
        for statement in POSTGRESQL if is_postgresql else SQLITE:
            schema_editor.execute(statement)


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("shortlinks", "0002_deciding_links")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.RunPython(build)],
            state_operations=[
                migrations.AlterField(
                    model_name="tally",
                    name="pk",
                    field=models.CompositePrimaryKey(
                        "link",
                        "day",
                        "referrer",
                        "country",
                        "device",
                        "browser",
                        "variant",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                migrations.AddIndex(
                    model_name="shortlink",
                    index=models.Index(
                        shortlinks.models.links.TargetStart("url"),
                        models.F("account"),
                        name="short_link_target",
                    ),
                ),
            ],
        ),
    ]
