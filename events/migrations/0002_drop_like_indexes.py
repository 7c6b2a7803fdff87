"""On PostgreSQL, Django gives each text primary key a second index, for LIKE 'prefix%'.

No query asks that of these keys, and every message with a ref writes to their tables.
"""

from django.db import migrations

INDEXES = ("events_followedlink_key_9806ba58_like", "events_ref_key_a6594583_like")


class Migration(migrations.Migration):
    dependencies = [("events", "0001_initial")]
    operations = [
        migrations.RunSQL(
            [f"DROP INDEX IF EXISTS {name}" for name in INDEXES], migrations.RunSQL.noop
        )
    ]
