from django.db import migrations, models

import backends.db.term_index


class Migration(migrations.Migration):
    dependencies = [
        ("imaging", "0002_icon_candidates"),
    ]

    operations = [
        migrations.AddField(
            model_name="image",
            name="terms",
            field=models.JSONField(
                db_default=["?"], default=backends.db.term_index.unfilled, editable=False
            ),
        ),
        migrations.AddField(
            model_name="naming",
            name="terms",
            field=models.JSONField(
                db_default=["?"], default=backends.db.term_index.unfilled, editable=False
            ),
        ),
    ]
