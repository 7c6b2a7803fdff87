"""Statistics laid out for drawing. Lengths are percentages, so a chart fits any width."""

import itertools
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.utils.dateformat import format as format_date

from shortlinks.clicks import devices, stats
from shortlinks.clicks.stats import Day, Share, Stats

SHARES = 8
MOST_BARS = 92

# Each dimension's heading, and what its empty value means.
DIMENSIONS = {
    "referrer": ("Referrers", "Direct or not sent"),
    "country": ("Countries", "Unknown"),
    "device": ("Devices", "Unknown"),
    "browser": ("Browsers", "Unknown"),
    "variant": ("Variants", "Outside a split"),
    "tag": ("Tags", "No tag"),
}

# The unit of a bar, with the first day of the bar that a day belongs to.
UNITS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(days=day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


class Bar(NamedTuple):
    label: str
    clicks: int
    bot_clicks: int
    left: float
    width: float
    height: float
    bots_height: float


class Line(NamedTuple):
    """A row of a breakdown. `length` is relative to the largest row, `percent` to all clicks."""

    label: str
    clicks: int
    percent: float
    length: float
    key: Any = None  # The value or link that it stands for, if it is a single one.


def timeline(days: list[Day]) -> dict[str, Any]:
    """Bars of days, or of the smallest larger unit that fits."""
    unit = next((u for u, of in UNITS.items() if len({of(d.day) for d in days}) <= MOST_BARS), "")
    groups = [list(g) for _, g in itertools.groupby(days, lambda d: UNITS[unit or "year"](d.day))]
    counts = [(sum(d.clicks for d in g), sum(d.bot_clicks for d in g)) for g in groups]
    top, width = _round_top(max(map(sum, counts))), 100 / len(groups)
    bars = [
        Bar(_span(group), people, bots, n * width, width, 100 * people / top, 100 * bots / top)
        for n, (group, (people, bots)) in enumerate(zip(groups, counts, strict=True))
    ]
    ticks = [days[0].day, days[len(days) // 2].day, days[-1].day]
    return {
        "unit": unit or "year",
        "bars": bars,
        "scale": [top, top // 2, 0],
        "ticks": list(dict.fromkeys(ticks)),
    }


def breakdowns(found: Stats) -> list[dict[str, Any]]:
    """One table for each dimension. Variants and tags are left out where there are none."""
    tables = []
    for name, shares in found.shares().items():
        if name in ("variant", "tag") and not any(share.value for share in shares):
            continue
        rows = ((_label(name, s), s.clicks, _key(s)) for s in stats.folded(shares, SHARES))
        tables.append({"name": name, "heading": DIMENSIONS[name][0], "lines": _lines(rows, found)})
    return tables


def top_links(found: Stats) -> list[Line]:
    return _lines(((link.short_url, clicks, link) for link, clicks in found.top_links), found)


def _lines(rows: Iterable[tuple[str, int, Any]], found: Stats) -> list[Line]:
    rows = [row for row in rows if row[1]]
    most, total = max((row[1] for row in rows), default=1), max(found.clicks, 1)
    return [Line(label, n, 100 * n / total, 100 * n / most, key) for label, n, key in rows]


def _label(dimension: str, share: Share) -> str:
    if share.value is None:
        return DIMENSIONS[dimension][1]
    if share.value == stats.OTHERS:
        return "All others"
    if dimension in ("device", "browser"):
        return devices.label(share.value)
    return share.value


def _key(share: Share) -> str | None:
    return None if share.value == stats.OTHERS else share.value


def _round_top(peak: int) -> int:
    """The top of the scale: at least `peak`, and round both whole and halved."""
    tops = (n * 10**power for power in itertools.count() for n in (4, 6, 8, 10, 12, 16, 20, 30))
    return int(next(top for top in tops if top >= peak))


def _span(days: list[Day]) -> str:
    first, last = days[0].day, days[-1].day
    start = "" if first == last else f"{format_date(first, 'j M')} to "
    return start + format_date(last, "j M Y")
