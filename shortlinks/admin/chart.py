"""A link's clicks as bars and short tables, drawn without a script."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from backends import periods
from shortlinks.clicks import devices, stats
from shortlinks.models import ShortLink

DAYS = 30
HEIGHT = 120
STEP = 20
SHARES = 10


class Bar(NamedTuple):
    """Bots are stacked on people. Lengths are in the drawing's units, measured upwards."""

    day: date
    clicks: int
    bot_clicks: int
    left: int
    height: int
    bots_height: int


def render(link: ShortLink) -> SafeString:
    found = stats.of_link(link, periods.Period.of(days=DAYS))
    peak = max((day.clicks + day.bot_clicks for day in found.by_day), default=0)
    bars = [
        Bar(day, people, bots, number * STEP, _height(people, peak), _height(bots, peak))
        for number, (day, people, bots) in enumerate(found.every_day())
    ]
    tables = {
        "Referrer": _rows(found.by_referrer, "None given"),
        "Country": _rows(found.by_country, "Unknown"),
        "Device": _rows(found.by_device, "Unknown", devices.label),
        "Browser": _rows(found.by_browser, "Unknown", devices.label),
    }
    if any(share.value for share in found.by_variant):
        tables["Variant"] = _rows(found.by_variant, "None")
    context = {"link": link, "stats": found, "bars": bars, "peak": peak, "tables": tables}
    return SafeString(render_to_string("admin/shortlinks/chart.html", context))


def _rows(
    shares: list[stats.Share], unknown: str, label: Callable[[str], str] = str
) -> list[tuple[str, int]]:
    return [(label(value) if value else unknown, n) for value, n in stats.folded(shares, SHARES)]


def _height(count: int, peak: int) -> int:
    return max(1, round(HEIGHT * count / peak)) if count else 0
