from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("imaging", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="image",
            name="candidates",
            field=models.JSONField(
                blank=True, null=True, help_text="An icon's sources in order, if it has several."
            ),
        ),
        migrations.AddField(
            model_name="image",
            name="position",
            field=models.PositiveSmallIntegerField(
                db_default=0, default=0, help_text="Of the candidate that is being fetched."
            ),
        ),
    ]
