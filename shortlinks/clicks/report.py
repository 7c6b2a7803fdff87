"""Statistics as a CSV file, in which no cell is a formula."""

import csv
from typing import TextIO

from shortlinks.clicks.stats import Stats
from shortlinks.transfer import cells


def write_csv(stats: Stats, file: TextIO) -> None:
    """One table: the total, then a row for each day, share and top link."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["by", "value", "clicks", "bot_clicks"])
    writer.writerow(["total", "{}/{}".format(*stats.period), stats.clicks, stats.bot_clicks])
    writer.writerows(["day", *day] for day in stats.every_day())
    for name, shares in stats.shares().items():
        writer.writerows([name, cells.disarmed(value or ""), n, ""] for value, n in shares)
    writer.writerows(["link", link.short_url, clicks, ""] for link, clicks in stats.top_links)
