"""Purge image URLs from a CDN. Purges are queued in a table, so none is lost."""

import logging
from collections.abc import Iterator, Sequence
from datetime import timedelta

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from backends.batches import batched
from fetcher import unguarded_post
from imaging import public_urls, references
from imaging.models import Image, Naming
from moderation.models import Purge
from moderation.subscriptions.hashes import Hashes
from moderation.targets import Target

logger = logging.getLogger("imaging.purging")  # Its released name.

IMAGES_A_CALL = 5  # With six variants each, the most URLs that the strictest CDNs take at once.
TAKEDOWNS_A_SCAN = 100
SYNCS_A_SCAN = 10
LEASE = timedelta(minutes=10)
MAX_PAUSE_SECONDS = 3600


class _CloudflareError(msgspec.Struct):
    code: int


class _CloudflareAnswer(msgspec.Struct):
    success: bool
    errors: list[_CloudflareError] | None = None


def request(paths: Sequence[str]) -> None:
    """Queue a purge of these image paths."""
    for batch in batched(paths, IMAGES_A_CALL):
        Purge.request(paths=batch)


def run_next() -> int:
    """Run the next purges that are due, and return how many. 0 if none was due, or on failure."""
    if of_takedowns := _claim(TAKEDOWNS_A_SCAN, takedown__isnull=False):
        _expand(of_takedowns, _taken_down_images(of_takedowns))
        return len(of_takedowns)
    if of_lists := _claim(SYNCS_A_SCAN, listed__isnull=False):
        _expand(of_lists, _listed_images(of_lists))
        return len(of_lists)
    return sum(map(_send, _claim(1, takedown__isnull=True, listed__isnull=True)))


def _claim(most: int, **kind: bool) -> list[Purge]:
    now = timezone.now()
    due = Purge.objects.filter(due_at__lte=now, **kind)
    found = due.select_related("takedown").order_by("due_at")[:most]
    return [purge for purge in found if due.filter(pk=purge.pk).update(due_at=now + LEASE)]


def _expand(purges: list[Purge], image_keys: set[str]) -> None:
    """Replace purges of takedowns or lists with purges of the image paths that they cover."""
    paths = list(_withheld_paths(image_keys))
    with transaction.atomic():
        request(paths)
        Purge.objects.filter(pk__in=[purge.pk for purge in purges]).delete()


def _taken_down_images(purges: list[Purge]) -> set[str]:
    targets = [Target.of(purge.takedown) for purge in purges if purge.takedown]
    keys = {image.key for image in references.images_within(targets)}
    return keys | {reference.image_id for reference in references.references_within(targets)}


def _listed_images(purges: list[Purge]) -> set[str]:
    """No index leads from a list's hashes to images, so this reads the addresses of all."""
    added = Hashes.of_dump(b"".join(purge.listed or b"" for purge in purges))
    tables = Image.objects.values_list("key", "spots"), Naming.objects.values_list("image", "spots")
    return {key for rows in tables for key, spots in rows.iterator() if added.covers(spots)}


def _withheld_paths(keys: set[str]) -> Iterator[str]:
    for batch in batched(keys):
        for image in Image.objects.filter(key__in=batch).exclude(digest=""):
            if references.is_withheld(image):
                yield image.path


def _send(purge: Purge) -> bool:
    try:
        _call_cdn(
            [address for path in purge.paths for address in public_urls.of_all_variants(path)]
        )
    except Exception as error:  # The hook is the operator's code.
        seconds = min(5 * 2 ** min(purge.attempts, 10), MAX_PAUSE_SECONDS)
        why = error if isinstance(error, unguarded_post.PostFailed) else type(error).__name__
        logger.warning("A CDN purge failed (%s); next try in %d s.", why, seconds)
        Purge.objects.filter(pk=purge.pk).update(
            attempts=purge.attempts + 1, due_at=timezone.now() + timedelta(seconds=seconds)
        )
        return False
    purge.delete()
    return True


def _call_cdn(urls: list[str]) -> None:
    if settings.LINKCARD_PURGE_HOOK:
        import_string(settings.LINKCARD_PURGE_HOOK)(urls)
    if settings.LINKCARD_PURGE_FORMAT == "cloudflare":
        _call_cloudflare(urls)
    elif settings.LINKCARD_PURGE_URL:
        unguarded_post.post(
            settings.LINKCARD_PURGE_URL, {"urls": urls}, settings.LINKCARD_PURGE_TOKEN
        )


def _call_cloudflare(urls: list[str]) -> None:
    """Cloudflare has accepted a purge only if its answer also says `success`."""
    body = unguarded_post.ask(
        settings.LINKCARD_PURGE_URL, {"files": urls}, settings.LINKCARD_PURGE_TOKEN
    )
    answer = msgspec.json.decode(body, type=_CloudflareAnswer)
    if not answer.success:
        codes = [error.code for error in answer.errors or []]
        raise unguarded_post.PostFailed(f"Cloudflare answered with the error codes {codes}.")
