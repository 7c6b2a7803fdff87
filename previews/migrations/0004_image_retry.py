from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("previews", "0003_drop_like_indexes")]
    operations = [
        migrations.AddField(
            model_name="card",
            name="image_retry_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="card",
            index=models.Index(
                condition=models.Q(("image_retry_at__isnull", False)),
                fields=["image_retry_at"],
                name="card_retries_image",
            ),
        ),
    ]
