"""Erasure for short links: deletes those that lead to the target, and owners' images from it."""

from typing import Any

from ada_url import URL

from backends.batches import batched
from fetcher.match_keys import match_keys_of
from moderation.models import Reach
from moderation.targets import Target, matcher, mentioning
from shortlinks import destinations, hosts, links
from shortlinks.models import ShortLink


def count(target: Target, **kwargs: Any) -> tuple[int, str]:
    return len(_ids_to_delete(target)), "short link"


def erase(target: Target, **kwargs: Any) -> None:
    for ids in batched(_ids_to_delete(target)):
        links.delete(ShortLink.objects.filter(pk__in=ids))
    covered = matcher([target])
    for link in ShortLink.objects.filter(mentioning([target], "card_image_url")):
        if covered.find(match_keys_of(link.card_image_url)):
            links.edit(link.pk, {"card": {"image_url": None}})


def _ids_to_delete(target: Target) -> list[int]:
    if target.reach == Reach.URL and (name := hosts.locate(URL(target.value))):
        return list(ShortLink.objects.live().named([name]).values_list("pk", flat=True))
    covered = matcher([target])
    rows = ShortLink.objects.filter(mentioning([target], "url")).values_list("pk", "url")
    return [pk for pk, url in rows.iterator() if covered.find([destinations.spot(url)])]
