from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("previews", "0004_image_retry")]

    operations = [
        migrations.AddField(
            model_name="card",
            name="wants_sections",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Its fetches also read its sections."
            ),
        ),
    ]
