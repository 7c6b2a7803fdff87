"""Find the images and references that targets cover. Redirects are not indexed, so this scans."""

from collections.abc import Iterator, Sequence

from imaging.models import Image, Naming
from moderation.targets import Target, matcher, mentioning


def images_within(targets: Sequence[Target]) -> Iterator[Image]:
    """The images whose source URL, or a redirect from it, one of the targets covers."""
    covered = matcher(targets)
    candidates = Image.objects.filter(mentioning(targets, "spots")).iterator()
    return (image for image in candidates if covered.find(image.spots))


def namings_within(targets: Sequence[Target]) -> Iterator[Naming]:
    covered = matcher(targets)
    candidates = Naming.objects.filter(mentioning(targets, "spots")).iterator()
    return (reference for reference in candidates if covered.find(reference.spots))
