"""The images and namings that targets cover. Redirects are not indexed, so these scan."""

from collections.abc import Iterator, Sequence

from imaging.models import Image, Naming
from moderation.targets import Target, matcher, mentioning


def images_within(targets: Sequence[Target]) -> Iterator[Image]:
    """Those that come from there, or through there."""
    covered = matcher(targets)
    candidates = Image.objects.filter(mentioning(targets, "spots")).iterator()
    return (image for image in candidates if covered.find(image.spots))


def namings_within(targets: Sequence[Target]) -> Iterator[Naming]:
    covered = matcher(targets)
    candidates = Naming.objects.filter(mentioning(targets, "spots")).iterator()
    return (naming for naming in candidates if covered.find(naming.spots))
