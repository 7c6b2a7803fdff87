"""What an owner sees of clicks: of one link, of some links, or of a whole account."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Case, Count, QuerySet, Sum, TextField, When
from django.db.models.functions import Cast

from backends.periods import DEFAULT_DAYS, Period
from moderation.models import Account
from shortlinks.clicks import summaries
from shortlinks.clicks.summaries import ALL, DETAILS, TAG
from shortlinks.models import Leader, ShortLink, Summary, Tally

MAX_SHARES = 100
OTHERS = "(others)"  # The value of the share that sums those past `MAX_SHARES`.
TOP_LINKS = 10
CANDIDATES = 30


class Day(NamedTuple):
    day: date
    clicks: int
    bot_clicks: int


class Share(NamedTuple):
    value: str | None  # None where it is not known, or there is none.
    clicks: int


class TopLink(NamedTuple):
    link: ShortLink
    clicks: int


@dataclass
class Stats:
    """A period's clicks. Each list of shares adds up to `clicks`, but a link may have many tags."""

    period: Period
    by_day: list[Day]  # Only the days that have clicks.
    by_referrer: list[Share]
    by_country: list[Share]
    by_device: list[Share]
    by_browser: list[Share]
    by_variant: list[Share]
    by_tag: list[Share]
    top_links: list[TopLink]

    @property
    def clicks(self) -> int:
        return sum(day.clicks for day in self.by_day)

    @property
    def bot_clicks(self) -> int:
        return sum(day.bot_clicks for day in self.by_day)

    def shares(self) -> dict[str, list[Share]]:
        """The lists of shares, by dimension."""
        return {name: getattr(self, f"by_{name}") for name in (*DETAILS, TAG)}

    def every_day(self) -> list[Day]:
        """`by_day` with the days between. Of a very long period, only from first to last click."""
        known = {each.day: each for each in self.by_day}
        return [known.get(day, Day(day, 0, 0)) for day in self.period.days(known)]


def of_link(link: ShortLink, period: Period) -> Stats:
    return _from_tallies(Tally.objects.filter(link=link, day__range=period), period, [])


def of_account(account: Account, period: Period, tag: str = "", domain: str | None = None) -> Stats:
    """With a tag or a domain, this reads those links' own tallies, and takes longer."""
    if not tag and domain is None:
        return _from_summaries(account, period)
    links = ShortLink.objects.filter(account=account)
    links = links.tagged(tag) if tag else links
    links = links if domain is None else links.filter(domain=domain)
    tallies = Tally.objects.filter(link__in=links, day__range=period)
    best = _by_link(tallies).filter(total__gt=0).order_by("-total", "-link_id")[:TOP_LINKS]
    return _from_tallies(tallies, period, _top_links(dict(best)))


def of(link: ShortLink, days: int = DEFAULT_DAYS) -> dict[str, Any]:
    """A link's all-time totals, and breakdowns of the last UTC `days`. Needs `with_clicks`."""
    return with_totals(link, of_link(link, Period.of(days=days)))


def with_totals(link: ShortLink, stats: Stats) -> dict[str, Any]:
    """What `of` gives, for any period's statistics."""
    return {
        "clicks": link.clicks,
        "bot_clicks": link.bot_clicks,
        "imported_clicks": link.imported_clicks,
        "since": stats.period.first,
        "days": [day._asdict() for day in stats.by_day],
        "referrers": [{"host": host, "clicks": n} for host, n in stats.by_referrer],
        "countries": [{"country": name, "clicks": n} for name, n in stats.by_country],
    }


def _from_tallies(tallies: QuerySet[Tally], period: Period, top_links: list[TopLink]) -> Stats:
    sums = summaries.sums_of(summaries.groups_of(tallies))
    days = [
        Day(day, *counts) for (_, day, dimension, _), counts in sums.items() if dimension == ALL
    ]
    shares = ((dimension, value, counts[0]) for (_, _, dimension, value), counts in sums.items())
    return _assembled(period, days, shares, top_links)


def _from_summaries(account: Account, period: Period) -> Stats:
    rows = Summary.objects.filter(account=account, day__range=period)
    # One statement, so that the figures add up even while clicks arrive.
    key = Case(
        When(dimension=ALL, then=Cast("day", TextField())),
        default="value",
        output_field=TextField(),
    )
    found = list(rows.values_list("dimension", key).annotate(Sum("clicks"), Sum("bot_clicks")))
    days = [Day(date.fromisoformat(day), n, bots) for name, day, n, bots in found if name == ALL]
    shares = (row[:3] for row in found)
    return _assembled(period, days, shares, _top_links(_leaders(account, period, len(days))))


def _leaders(account: Account, period: Period, active_days: int) -> dict[int, int]:
    """The clicks of the links that did best among each day's leaders."""
    rows = Leader.objects.filter(account=account, day__range=period).values_list("link")
    best = rows.annotate(total=Sum("clicks"), days=Count("day")).order_by("-total", "-link_id")
    candidates = list(best[:CANDIDATES])
    # A link may also have clicks on the days when it was no leader.
    partial = [link_id for link_id, _, days in candidates if days < active_days]
    exact = _by_link(Tally.objects.filter(link__in=partial, day__range=period))
    return {link_id: clicks for link_id, clicks, _ in candidates} | dict(exact)


def _by_link(tallies: QuerySet[Tally]) -> QuerySet[Any, Any]:
    return tallies.values_list("link").annotate(total=Sum("clicks"))


def _top_links(clicks: dict[int, int]) -> list[TopLink]:
    best = sorted(clicks, key=lambda pk: (clicks[pk], pk), reverse=True)[:TOP_LINKS]
    links = ShortLink.objects.live().in_bulk(best)
    return [TopLink(links[pk], clicks[pk]) for pk in best if pk in links]


def _assembled(
    period: Period,
    days: list[Day],
    shares: Iterable[tuple[str, str, int]],
    top_links: list[TopLink],
) -> Stats:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for dimension, value, clicks in shares:
        counts[dimension][value] += clicks
    counts[TAG] = _in_any_case(counts[TAG])
    lists = {f"by_{name}": _largest(counts[name]) for name in (*DETAILS, TAG)}
    return Stats(period, sorted(days), top_links=top_links, **lists)


def _in_any_case(tags: Counter[str]) -> Counter[str]:
    """Add up a tag's spellings, as the filter by tag does, under the most clicked one."""
    spellings: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for tag, clicks in sorted(tags.items(), key=lambda each: (-each[1], each[0])):
        merged[spellings.setdefault(tag.casefold(), tag)] += clicks
    return merged


def _largest(counts: Counter[str]) -> list[Share]:
    ranked = sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    return folded([Share(value or None, clicks) for value, clicks in ranked], MAX_SHARES)


def folded(shares: list[Share], most: int) -> list[Share]:
    """The first `most` shares, and one that sums the others."""
    others = sum(share.clicks for share in shares[most:])
    return [*shares[:most], Share(OTHERS, others)] if others else shares[:most]
