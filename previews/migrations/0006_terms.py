from django.db import migrations, models

import backends.db.term_index


class Migration(migrations.Migration):
    dependencies = [
        ("previews", "0005_wants_sections"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="terms",
            field=models.JSONField(
                db_default=["?"], default=backends.db.term_index.unfilled, editable=False
            ),
        ),
    ]
