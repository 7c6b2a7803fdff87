"""What a protected link asks of the database: a password's check, and one of its visits."""

import math

from django.db import transaction
from django.db.models import F

from backends import current
from backends.counters import Limit
from backends.db.leases import new_token
from backends.errors import RateLimited
from fetcher.links import digest
from shortlinks.editing import passwords
from shortlinks.models import ShortLink
from shortlinks.redirect import cached_link

GUESS_SECONDS = 300


def check_password(link_id: int, guess: str, client: str) -> bool:
    """Whether the guess is right. Raises `RateLimited` after too many wrong ones."""
    client, attempt = digest(client), new_token()
    limits = [
        Limit(f"guess:{link_id}:{client}", 10, GUESS_SECONDS),
        Limit(f"guess:client:{client}", 30, GUESS_SECONDS),
        Limit(f"guess:link:{link_id}", 100, GUESS_SECONDS),
    ]
    # Count the attempt before checking it, so that concurrent guesses are limited too.
    if seconds := current.counters().take(limits, attempt):
        wait = f"{math.ceil(seconds / 60)} min"
        raise RateLimited(f"Too many wrong passwords. Try again in {wait}.", seconds)
    password_hash = ShortLink.objects.values_list("password_hash", flat=True).get(pk=link_id)
    if is_right := passwords.matches(guess, password_hash):
        current.counters().give_back(limits, attempt)
    return is_right


@transaction.atomic
def take_visit(link_id: int) -> bool:
    """Use one of a limited link's visits, if any is left. The row's lock makes the count exact."""
    link = ShortLink.objects.live().filter(pk=link_id)
    if not link.filter(visits_used__lt=F("max_visits")).update(visits_used=F("visits_used") + 1):
        return link.filter(max_visits=None).exists()  # The limit was lifted a moment ago.
    # After the last one, every process is told, and later visitors cost no query.
    if link.filter(visits_used=F("max_visits")).update(revision=F("revision") + 1):
        cached_link.announce(link.only("domain", "code", "revision"))
    return True
