"""References from cards to images, through which a card's takedown reaches its image."""

import threading
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from cachetools import TTLCache
from django.db import transaction
from django.db.models import QuerySet

from backends.db import single_row
from backends.db.term_index import TermIndex
from fetcher import urls
from fetcher.links import digest
from fetcher.match_keys import host_in, terms_of
from imaging import images
from imaging.models import IMAGE_INDEX, NAMING_INDEX, Image, Naming, Purpose, next_sweep
from imaging.serving import image_cache
from moderation import blocklist
from moderation.targets import Target, is_indexed, matcher, mentioning

Row = TypeVar("Row", Image, Naming)

MAX_NAMINGS_CHECKED = 1000

_known_icons: TTLCache[tuple[str, str], bool] = TTLCache(20_000, ttl=3600)
_lock = threading.Lock()


def name(image_key: str, namer: str, spots: list[str]) -> None:
    """Record a reference, before the image's URL is published. The page is last in `spots`."""
    domain = urls.domain_of(host_in(spots[-1]))
    fields = {"domain": domain, "spots": spots, "terms": terms_of(spots), "is_current": True}
    if single_row.insert(Naming(image_id=image_key, namer=namer, **fields)):
        return
    known = Naming.objects.filter(image=image_key, namer=namer)
    if known.exclude(spots=spots, is_current=True).update(**fields):
        image_cache.invalidate([image_key])


def name_icon(source: str, page_spot: str, candidates: Sequence[str] = ()) -> None:
    """Record an icon with one reference for its whole site, so most cards need no write for it."""
    site = page_spot.partition("/")[0]
    key = images.icon_key(source, candidates)
    with _lock:
        if (key, site) in _known_icons:
            return
    icon = images.new_record(source, Purpose.ICON)
    icon.key, icon.candidates = key, list(candidates) or None
    single_row.upsert(icon, ["sweep_after", "is_dormant"])
    name(icon.key, digest(f"site {site}"), [f"{site}/\n"])  # No URL takedown can match this.
    with _lock:
        _known_icons[key, site] = True


def forget_known_icons(subjects: object = None) -> None:
    with _lock:
        _known_icons.clear()


def retire(namers: Collection[str], *, keep: str | None = None) -> None:
    """Drop these cards' image references, and start the images' retention period."""
    ended = Naming.objects.filter(namer__in=namers, is_current=True).exclude(image=keep)
    if image_keys := set(ended.values_list("image", flat=True)):
        with transaction.atomic():
            Image.objects.filter(key__in=image_keys).update(sweep_after=next_sweep())
            ended.update(is_current=False)
            image_cache.invalidate(image_keys)


@transaction.atomic
def delete(found: QuerySet[Naming]) -> None:
    """Delete these references, so that nothing shows that the images were used there."""
    image_cache.invalidate(set(found.values_list("image", flat=True)))
    found.delete()


def live_user(image: Image) -> list[str] | None:
    """The match keys of a card that uses the image and is not taken down."""
    current = image.namings.filter(is_current=True).order_by("-id").values_list("spots", flat=True)
    for count in (1, MAX_NAMINGS_CHECKED):  # The newest reference nearly always decides.
        for spots in current[:count]:
            if not blocklist.find(spots):
                return list(spots)
    return None


def is_withheld(image: Image) -> bool:
    """Whether the image is taken down, or a card that used it is and no live card uses it."""
    if blocklist.find(image.spots):
        return True
    users = image.namings.order_by("-is_current", "-id").values_list("spots", flat=True)
    return not live_user(image) and any(map(blocklist.find, users[:MAX_NAMINGS_CHECKED]))


def images_within(targets: Sequence[Target], *, thorough: bool = False) -> Iterator[Image]:
    """The images whose source URL, or a redirect from it, one of the targets covers."""
    return _within(Image, IMAGE_INDEX, targets, thorough)


def references_within(targets: Sequence[Target], *, thorough: bool = False) -> Iterator[Naming]:
    return _within(Naming, NAMING_INDEX, targets, thorough)


def _within(
    model: type[Row], index: TermIndex, targets: Sequence[Target], thorough: bool
) -> Iterator[Row]:
    covered, rows = matcher(targets), model._default_manager.all()
    if all(is_indexed(target, thorough=thorough) for target in targets):
        found = index.candidates(rows, {term for target in targets for term in target.terms})
    else:
        found = rows.filter(mentioning(targets, "spots")).iterator()
    return (row for row in found if covered.find(row.spots))
