"""Takes down and restores, and tells what came of it by reading the result as it is served."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from django.db import transaction
from django.utils.text import Truncator, capfirst, get_text_list

from moderation import audit, reports, takedowns, targets
from moderation.blocklist import Block
from moderation.desk import coverage
from moderation.desk.coverage import PARTLY, Item, Survey
from moderation.models import Category, Reach, Takedown
from moderation.targets import Target

NOTHING = "no stored card or short link"
CAUSES_NAMED = 5


class Outcome(NamedTuple):
    sentences: list[str]
    is_as_asked: bool

    def __str__(self) -> str:
        return " ".join(self.sentences)


class Order(NamedTuple):
    """The terms of a takedown. What is down already keeps its own unless `replaces` is set."""

    note: str
    category: str = ""
    expires_at: datetime | None = None
    replaces: bool = False


def take_down(chosen: Sequence[Target], order: Order, actor: audit.Actor) -> Outcome:
    found = coverage.survey(chosen)
    before = [item.block() for item in found.items]
    reasons = {target: coverage.reason_for(target) for target in chosen}
    waiting = reports.waiting().count()
    own = {target: takedowns.in_force(target).first() for target in chosen if reasons[target]}
    requests = [_request(target, reasons[target], own.get(target), order) for target in chosen]
    with transaction.atomic():
        made = dict(zip(chosen, takedowns.take_down_all(requests, actor), strict=True))
        reports.uphold_links(item.address for item in found.items if item.noun != PARTLY)
    fates: defaultdict[str, list[Item]] = defaultdict(list)
    for item, was in zip(found.items, before, strict=True):
        fates[_fate(was, item.block())].append(item)

    new = [target for target in chosen if not reasons[target]]
    sentences = [f"Took down {summary(new)}{_until(order.expires_at)}."] if new else []
    for terms, repeats in _by_terms({t: made[t] for t in chosen if reasons[t]}).items():
        sentences.append(f"Already down: {summary(repeats)}, {terms}. Your note is in the trail.")
    if added := [target for target, earlier in own.items() if earlier is None]:
        sentences.append(f"Added a takedown of {summary(added)}, which holds by itself.")
    sentences += [f"{capfirst(fate)}: {amounts(items)}." for fate, items in fates.items()]
    if not found.items:
        sentences.append(f"That covers {NOTHING}, only what is asked for from now on.")
    sentences += (hints := front_page_hints(chosen))
    if found.is_cut:
        sentences.append("There are more than were counted.")
    if (closed := waiting - reports.waiting().count()) > 0:
        sentences.append(f"Closed {counted(closed, 'report')}.")
    return Outcome(sentences, "stopped" in fates and len(new) == len(chosen) and not hints)


def restore(
    chosen: Iterable[Takedown], actor: audit.Actor, note: str = "", wanted: Iterable[Item] = ()
) -> Outcome:
    """`wanted` is what should come back, beside all that these takedowns cover."""
    with transaction.atomic():
        ended = [Target.of(each) for each in chosen if takedowns.restore(each, actor, note)]
    found = coverage.survey(ended)
    covered = {target: blocks[0] for target in ended if (blocks := coverage.blocks_over(target))}
    free = [target for target in ended if target not in covered]
    sentences = [f"Restored {summary(free)}."] if free else []
    if covered:
        causes = get_text_list([*{cause_of(b): 0 for b in covered.values()}][:CAUSES_NAMED], "and")
        sentences.append(
            f"Ended the takedown of {summary([*covered])}. It stays down, by {causes}."
        )
    surveyed = {item.address for item in found.items}
    items = [*found.items, *(it for it in wanted if it.address not in surveyed and it.block())]
    is_as_asked = bool(ended) and not covered and not any(item.block() for item in items)
    return Outcome((sentences or ["Nothing was restored."]) + after_restore(items), is_as_asked)


def after_restore(items: Sequence[Item]) -> list[str]:
    back = amounts(item for item in items if not item.block())
    return [*([f"Served again: {back}."] if back else []), *still_down(items)]


def front_page_hints(chosen: Sequence[Target]) -> list[str]:
    """Warnings about sites that were given as links, and so lose only their front page."""
    links = (each for each in chosen if each.reach == Reach.URL)
    hosts = {each.host: 0 for each in links if not each.spot.partition("/")[2]}
    return [
        f"Of {host}, that is only the front page. For all of it, take down the whole site."
        for host in islice(hosts, CAUSES_NAMED)
    ]


def still_down(items: Iterable[Item]) -> list[str]:
    """A sentence for each takedown or list that keeps some of the items down."""
    by_cause: defaultdict[str, list[Item]] = defaultdict(list)
    for item in items:
        if block := item.block():
            by_cause[cause_of(block)].append(item)
    groups = sorted(by_cause.items(), key=lambda group: -len(group[1]))
    if others := [item for _, group in groups[CAUSES_NAMED:] for item in group]:
        groups[CAUSES_NAMED:] = [("other takedowns", others)]
    return [f"Still down, by {cause}: {amounts(group)}." for cause, group in groups]


def cause_of(block: Block) -> str:
    if block.list_name:
        return f"the block list {block.list_name}"
    wider = "" if block.reach == Reach.URL else "wider "
    return f"the {wider}takedown of {summary([Target(block.reach, block.target)])}"


def in_words(found: Survey) -> str:
    """Such as "2 stored cards and 1 short link"."""
    stored = [item._replace(noun=item.noun.replace("card", "stored card")) for item in found.items]
    return ("more than " if found.is_cut else "") + (amounts(stored) or NOTHING)


def amounts(items: Iterable[Item]) -> str:
    counts = sorted(Counter(item.noun for item in items).items(), key=_rank)
    return str(get_text_list([counted(count, noun) for noun, count in counts], "and"))


def _rank(amount: tuple[str, int]) -> tuple[bool, str]:
    return not amount[0].endswith("card"), amount[0]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def summary(chosen: Sequence[Target]) -> str:
    first, others = chosen[0], len(chosen) - 1
    site = "the site " if first.reach == Reach.DOMAIN else ""
    return site + Truncator(str(first)).chars(90) + (f" and {others:,} more" if others else "")


def items_by_target(chosen: Sequence[Target], found: Survey) -> dict[Target, list[Item]]:
    grouped: dict[Target, list[Item]] = {target: [] for target in chosen}
    covered = targets.matcher(chosen)
    for item in found.items:
        for target in {Target(each.reach, each.target) for each in covered.matches(item.spots)}:
            grouped[target].append(item)
    return grouped


def _request(
    target: Target, reason: str | None, own: Takedown | None, order: Order
) -> takedowns.Request:
    if order.replaces or not reason:
        return takedowns.Request(target, order.note, order.category, order.expires_at)
    if own:
        return takedowns.Request(target, order.note, own.category, own.expires_at)
    return takedowns.Request(target, order.note, reason, order.expires_at)


def _by_terms(made: dict[Target, Takedown]) -> dict[str, list[Target]]:
    grouped: defaultdict[str, list[Target]] = defaultdict(list)
    for target, each in made.items():
        grouped[f"as {_label(each.category)}{_until(each.expires_at)}"].append(target)
    return grouped


def _until(end: datetime | None) -> str:
    return f" until {end.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if end else ""


def _fate(before: Block | None, after: Block | None) -> str:
    if after is None:
        return "still served"
    if before is None:
        return "stopped"
    if before.category == after.category:
        return f"unchanged, and down as {_label(after.category)}"
    return f"changed from {_label(before.category)} to {_label(after.category)}"


def _label(category: str) -> str:
    return str(Category(category).label).lower()
