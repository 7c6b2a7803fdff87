"""On PostgreSQL, Django gives each indexed text column a second index, for LIKE 'prefix%'.

No query asks that of these columns, and every fetch writes to their tables.
"""

from django.db import migrations

INDEXES = (
    "previews_card_key_a1d278da_like",
    "previews_card_url_key_f01e7dad_like",
    "imaging_image_key_72f46c56_like",
    "imaging_naming_namer_b1c063ca_like",
    "imaging_naming_domain_812983cf_like",
)


class Migration(migrations.Migration):
    dependencies = [("imaging", "0001_initial"), ("previews", "0002_support")]
    operations = [
        migrations.RunSQL(
            [f"DROP INDEX IF EXISTS {name}" for name in INDEXES], migrations.RunSQL.noop
        )
    ]
