"""Fills the accounts' summaries and leaders from the clicks that have been counted so far."""

from collections import Counter
from typing import Any

from django.db import migrations
from django.db.models import Sum

COUNTED = """
FROM shortlinks_tally AS tally JOIN shortlinks_shortlink AS link ON link.id = tally.link_id
WHERE link.account_id IS NOT NULL
"""
INTO = "INSERT INTO shortlinks_summary (account_id, day, dimension, value, clicks, bot_clicks)"
TOTALS = f"""{INTO} SELECT account_id, day, 'all', '', SUM(clicks), SUM(bot_clicks) {COUNTED}
GROUP BY account_id, day"""
DETAILS = [
    f"""{INTO} SELECT account_id, day, '{name}', {name}, SUM(clicks), 0 {COUNTED} AND clicks > 0
    GROUP BY account_id, day, {name}"""
    for name in ("referrer", "country", "device", "browser", "variant")
]
LEADERS = f"""
INSERT INTO shortlinks_leader (account_id, day, link_id, clicks)
SELECT account_id, day, link_id, clicks FROM (
    SELECT account_id, day, link_id, SUM(clicks) AS clicks, ROW_NUMBER() OVER (
        PARTITION BY account_id, day ORDER BY SUM(clicks) DESC, link_id DESC
    ) AS place {COUNTED} AND clicks > 0 GROUP BY account_id, day, link_id
) AS ranked WHERE place <= 100
"""


def summarise_tags(apps: Any, schema_editor: Any) -> None:
    summary, tally = (apps.get_model("shortlinks", name) for name in ("Summary", "Tally"))
    counted = tally.objects.filter(link__account__isnull=False, clicks__gt=0)
    groups = counted.values_list("link__account", "day", "link__tag_text").annotate(Sum("clicks"))
    sums: Counter[tuple[int, Any, str]] = Counter()
    for account_id, day, tag_text, clicks in groups.iterator():
        for tag in tag_text.strip("|").split("|"):
            sums[account_id, day, tag] += clicks
    rows = (
        summary(account_id=account_id, day=day, dimension="tag", value=tag, clicks=clicks)
        for (account_id, day, tag), clicks in sums.items()
    )
    summary.objects.bulk_create(rows, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("shortlinks", "0003_tally_key_and_target_index")]

    operations = [
        migrations.RunSQL([TOTALS, *DETAILS, LEADERS]),
        migrations.RunPython(summarise_tags),
    ]
