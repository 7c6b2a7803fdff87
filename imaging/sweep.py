"""Deleting copies that no card uses and, much later, their records."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from imaging import storage
from imaging.models import Image, Naming, Purpose, next_sweep
from imaging.serving import image_cache

BATCH = 500


def due() -> QuerySet[Image]:
    return Image.objects.filter(sweep_after__lt=timezone.now(), leased_until=None)


def sweep(batch: int = BATCH) -> int:
    """Sweep one batch, and return how many records it checked."""
    current = Naming.objects.filter(image=OuterRef("key"), is_current=True)
    found = list(due().annotate(is_used=Exists(current)).order_by("sweep_after")[:batch])
    # An icon's reference is never dropped. Each new card of its site postpones the sweep instead.
    in_use = {image.key for image in found if image.is_used and image.purpose == Purpose.CARD}
    Image.objects.filter(key__in=in_use).update(sweep_after=next_sweep())
    for image in found:
        if image.key not in in_use:
            _retire(image)
    # Other images left the cache with their last reference.
    image_cache.invalidate([image.key for image in found if image.purpose == Purpose.ICON])
    return len(found)


def delete(image: Image) -> None:
    """Remove the copy and the record, after which its address stops working."""
    if image.digest:
        storage.delete(image.key, image.digest)
    with transaction.atomic():
        image_cache.invalidate([image.key])
        image.delete()


def _retire(image: Image) -> None:
    """Delete the copy. A record that was ever used stays until its next sweep."""
    if image.is_stored:
        storage.delete(image.key, image.digest)
    if image.is_dormant or not image.namings.exists():
        due().filter(key=image.key, version=image.version).delete()
    else:
        record_life = timedelta(days=settings.LINKCARD_IMAGE_RECORD_DAYS)
        image.write(is_stored=False, is_dormant=True, sweep_after=timezone.now() + record_life)
