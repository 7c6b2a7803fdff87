"""Erasure for short links: deletes those that lead to the target, and every other mention of it."""

from collections.abc import Callable
from typing import Any

from ada_url import URL
from django.db import transaction
from django.db.models import QuerySet

from backends.batches import batched
from fetcher.match_keys import match_keys_of
from moderation.models import Reach
from moderation.targets import Target, matcher, mentioning
from shortlinks import destinations, hosts, links
from shortlinks.cards import redirects
from shortlinks.clicks import summaries
from shortlinks.models import ShortLink, Tally, search
from shortlinks.validation import LinkInput


def count(target: Target, **kwargs: Any) -> tuple[int, str]:
    return len(_ids_to_delete(target)), "short link"


def erase(target: Target, **kwargs: Any) -> None:
    for ids in batched(_ids_to_delete(target)):
        links.delete(ShortLink.objects.filter(pk__in=ids))
    _drop_other_targets(target)
    redirects.erase(target)
    covered = matcher([target])
    for link in ShortLink.objects.filter(mentioning([target], "card_image_url")):
        if covered.find(match_keys_of(link.card_image_url)):
            links.edit(link.pk, {"card": {"image_url": None}})


def _ids_to_delete(target: Target) -> list[int]:
    if target.reach == Reach.URL and (name := hosts.locate(URL(target.value))):
        return list(ShortLink.objects.live().named([name]).values_list("pk", flat=True))
    covered = matcher([target])
    candidates = ShortLink.objects.filter(search.INDEX.containing(*target.hosts_of_spellings))
    rows = candidates.values_list("pk", "url")
    return [pk for pk, url in rows.iterator() if covered.find([destinations.spot(url)])]


def _drop_other_targets(target: Target) -> None:
    """Remove the rules, variants and fallbacks that lead to the target. Their links stay."""
    covered = matcher([target])

    def is_kept(url: str) -> bool:
        return not (url and covered.find([destinations.spot(url)]))

    for link in ShortLink.objects.filter(mentioning([target], "rules", "split", "fallback_url")):
        if not all(map(is_kept, link.targets)):
            split = [variant for variant in link.split if is_kept(variant["url"])]
            remaining = LinkInput(
                rules=[rule for rule in link.rules if is_kept(rule["url"])],
                split=split if any(variant["weight"] for variant in split) else [],
                fallback_url=link.fallback_url if is_kept(link.fallback_url) else None,
            )
            links.edit(link.pk, remaining)
    _forget_variants(Tally.objects.filter(mentioning([target], "variant")), is_kept)


@transaction.atomic
def _forget_variants(tallies: QuerySet[Tally], is_kept: Callable[[str], bool]) -> None:
    """Count an erased variant's clicks under no variant."""
    names = tallies.values_list("variant", flat=True).distinct()
    erased = tallies.filter(variant__in=[n for n in names if not is_kept(n.partition("…")[0])])
    with summaries.recounting(set(erased.values_list("link", flat=True))):
        for tally in erased:
            place = {name: getattr(tally, name) for name in ("link_id", "day", *summaries.DETAILS)}
            place["variant"] = ""
            bare, _ = Tally.objects.get_or_create(**place)
            bare.clicks, bare.bot_clicks = (
                bare.clicks + tally.clicks,
                bare.bot_clicks + tally.bot_clicks,
            )
            bare.save()
            tally.delete()
