"""A read replica near this process, and what it may be believed about.

Edits are heard from the primary, often before the replica has them. Until it does, its row for
such a link is not used, or it would be cached over the edit.
"""

import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from backends import background
from moderation import changes
from moderation.models import Change
from shortlinks.hosts import Name
from shortlinks.redirect import table
from shortlinks.redirect.routes import Route

ALIAS = "replica"
CHECK_SECONDS = 1
CHECKED_AT_ONCE = 2000


class Replica:
    def __init__(self) -> None:
        self.is_usable = False
        self._has_caught_up = False
        self._awaited: dict[Name, int] = {}  # Revisions that it was not yet seen to have.
        self._lock = threading.Lock()

    def read(self, names: Collection[Name]) -> dict[Name, Route | None]:
        """Leaves out what the replica lacks, or has only in an outdated revision."""
        awaited = {name: self._awaited.get(name, 0) for name in names}
        found = table.read(names, ALIAS).items()
        return {name: route for name, route in found if route and route.revision >= awaited[name]}

    def expect(self, revisions: Mapping[Name, int]) -> None:
        if is_configured():
            with self._lock:
                for name, revision in revisions.items():
                    self._awaited[name] = max(revision, self._awaited.get(name, 0))

    def check(self) -> None:
        """Also the probe that brings it back after a failed read."""
        self._has_caught_up = self._has_caught_up or _holds_older_changes()
        with self._lock:
            names = list(islice(self._awaited, CHECKED_AT_ONCE))
        arrived = table.read(names or [("", "")], ALIAS)
        with self._lock:
            for name, route in arrived.items():
                if route and route.revision >= self._awaited[name]:
                    del self._awaited[name]
        self.is_usable = self._has_caught_up


nearby = Replica()


def is_configured() -> bool:
    return ALIAS in settings.DATABASES


@contextmanager
def watching() -> Iterator[None]:
    if not is_configured():
        yield
        return
    background.attempt(nearby.check)
    with background.repeating(nearby.check, seconds=CHECK_SECONDS):
        yield


def _holds_older_changes() -> bool:
    """A new process hears only of recent changes, so the replica must have all older ones."""
    older = Change.objects.filter(made_at__lt=timezone.now() - changes.REPLAY)
    needed = older.aggregate(newest=Max("id"))["newest"]
    return needed is None or Change.objects.using(ALIAS).filter(id__gte=needed).exists()
