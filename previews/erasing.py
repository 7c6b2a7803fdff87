"""Erasing all that is stored of a link, a prefix or a site, for privacy requests."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal

from backends.batches import batched
from fetcher.match_keys import match_keys_of
from imaging import cdn_purge, images, sweep
from imaging import references as image_selection
from imaging.models import Image, Naming, Purpose
from moderation import audit
from moderation.models import Change, Report, Takedown
from moderation.targets import Target, matcher, mentioning
from previews import card_cache, signals
from previews.models import Card, Override
from previews.upkeep import domain_health, search

# Sent with `target`, in the transaction that records the erasure.
erased = Signal()
# Sent with `target` beforehand. Each receiver returns a count and a noun for what it will erase.
counting = Signal()


@dataclass
class Traces:
    """The primary keys of everything that an erasure deletes or changes."""

    cards: set[str] = field(default_factory=set)
    images: set[str] = field(default_factory=set)
    namings: set[int] = field(default_factory=set)
    overrides: set[int] = field(default_factory=set)
    overridden_images: set[int] = field(default_factory=set)  # These overrides keep their text.
    reports: set[int] = field(default_factory=set)
    takedowns: set[int] = field(default_factory=set)  # Restored ones. One in force must stay.
    emptied_domains: set[str] = field(default_factory=set)


def find(target: Target) -> Traces:
    """Find what erasing the target would remove."""
    own_images = image_selection.images_within([target], thorough=True)
    traces = Traces(images={image.key for image in own_images})
    domains, candidates = {target.domain}, set()
    for card in search.within(target, thorough=True):
        traces.cards.add(card.key)
        domains |= {card.domain, card.final_domain} - {""}
        candidates |= _image_keys(card)
    traces.cards |= _cards_showing(traces.images)
    traces.emptied_domains = {each for each in domains if not _has_other_cards(each, traces.cards)}
    _add_moderation_records(traces, target)
    referenced = _add_references(traces, target)
    traces.images |= _otherwise_unused(candidates | referenced, traces.namings)
    return traces


def erase(target: Target, actor: audit.Actor, note: str = "") -> Traces:
    """Erase the target. Images go first, so that a retry after a storage outage finds them."""
    traces = find(target)
    signals.erasure_started.send(Card, target=target, card_keys=traces.cards)
    for keys in batched(traces.images):
        _delete_images(keys)
    for keys in batched(traces.cards):
        with transaction.atomic():
            Card.objects.filter(key__in=keys).delete()
            image_selection.delete(Naming.objects.filter(namer__in=keys))
            Change.announce(card_cache.TOPIC, *keys)
    with transaction.atomic():
        _delete_the_rest(traces)
        erased.send(Card, target=target)
        audit.record_erasure(actor, target, note)
    return traces


def _image_keys(card: Card) -> set[str]:
    page = card.page
    keys = {images.key_of(candidate.url, Purpose.CARD) for candidate in page.images}
    return keys | ({images.icon_key(page.icon, page.icon_candidates)} if page.icon else set())


def _cards_showing(image_keys: set[str]) -> set[str]:
    """The cards that use these images, and so store their URLs. They are refetched on request."""
    shown: set[str] = set()
    for keys in batched(image_keys):
        users = Naming.objects.filter(image__in=keys, is_current=True).values("namer")
        shown.update(Card.objects.filter(key__in=users).values_list("key", flat=True))
    return shown


def _has_other_cards(domain: str, to_erase: set[str]) -> bool:
    there = Card.objects.filter(Q(domain=domain) | Q(final_domain=domain, final_domain__gt=""))
    return not to_erase.issuperset(there.values_list("key", flat=True)[: len(to_erase) + 1])


def _add_moderation_records(traces: Traces, target: Target) -> None:
    covered = matcher([target])
    for override in Override.objects.filter(mentioning([target], "url", "image_url")):
        if covered.find(match_keys_of(override.url)):
            traces.overrides.add(override.pk)
        elif override.image_url and covered.find(match_keys_of(override.image_url)):
            traces.overridden_images.add(override.pk)
    reported = Report.objects.filter(mentioning([target], "url")).values_list("pk", "url")
    traces.reports = {pk for pk, url in reported if covered.find(match_keys_of(url))}
    restored = Takedown.objects.filter(mentioning([target], "target")).exclude(restored_at=None)
    traces.takedowns = {each.pk for each in restored if target.includes(Target.of(each))}


def _add_references(traces: Traces, target: Target) -> set[str]:
    """Add the target's image references, and return their images' keys.

    An icon is referenced by its site, so that reference goes with the site's last card.
    """
    found = list(image_selection.references_within([target], thorough=True))
    for domains in batched(traces.emptied_domains):
        found += Naming.objects.filter(domain__in=domains, image__purpose=Purpose.ICON)
    traces.namings = {reference.pk for reference in found}
    return {reference.image_id for reference in found}


def _otherwise_unused(image_keys: set[str], to_erase: set[int]) -> set[str]:
    def is_orphan(key: str) -> bool:
        references = Naming.objects.filter(image=key).values_list("pk", flat=True)
        return to_erase.issuperset(references[: len(to_erase) + 1])

    stored = (Image.objects.filter(key__in=keys).values_list("key") for keys in batched(image_keys))
    return {key for rows in stored for (key,) in rows if is_orphan(key)}


def _delete_images(keys: Collection[str]) -> None:
    for image in Image.objects.filter(key__in=keys):
        path = image.path if image.digest else None
        sweep.delete(image)
        cdn_purge.request([path] if path else [])


def _delete_the_rest(traces: Traces) -> None:
    for ids in batched(traces.namings):
        image_selection.delete(Naming.objects.filter(pk__in=ids))
    for model, keys in (
        (Override, traces.overrides),
        (Report, traces.reports),
        (Takedown, traces.takedowns),
    ):
        for batch in batched(keys):
            model.objects.filter(pk__in=batch).delete()
    for override in Override.objects.filter(pk__in=traces.overridden_images):
        override.image_url, override.picture, override.image_failure = "", None, ""
        override.save()
    domain_health.erase(traces.emptied_domains)
    Change.announce(card_cache.TOPIC)  # Also clears each process's cache of known icons.
