"""A link's clicks as bars and short tables, drawn without a script."""

from datetime import date, timedelta
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from shortlinks.clicks import stats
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
    found = stats.of(link, DAYS)
    counts = {each["day"]: (each["clicks"], each["bot_clicks"]) for each in found["days"]}
    peak = max(map(sum, counts.values()), default=0)
    bars = []
    for number in range(DAYS):
        day = found["since"] + timedelta(days=number)
        people, bots = counts.get(day, (0, 0))
        bars.append(
            Bar(day, people, bots, number * STEP, _height(people, peak), _height(bots, peak))
        )
    context = found | {
        "bars": bars,
        "peak": peak,
        "referrers": found["referrers"][:SHARES],
        "countries": found["countries"][:SHARES],
    }
    return SafeString(render_to_string("admin/shortlinks/chart.html", context))


def _height(count: int, peak: int) -> int:
    return max(1, round(HEIGHT * count / peak)) if count else 0
