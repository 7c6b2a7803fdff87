from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("imaging", "0003_terms"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="naming",
            name="naming_once",
        ),
        migrations.AlterField(
            model_name="naming",
            name="namer",
            field=models.CharField(help_text="The key of a card or site.", max_length=32),
        ),
        migrations.AddConstraint(
            model_name="naming",
            constraint=models.UniqueConstraint(fields=("namer", "image"), name="naming_of_namer"),
        ),
    ]
