"""A read replica near this process, and which of its rows are up to date.

The change feed comes from the primary, and often reports an edit before the replica has it. Until
the replica catches up, its row for that link is ignored, or the stale row would be cached.
"""

import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from backends.process import background
from moderation import change_feed
from moderation.models import Change
from shortlinks.hosts import Name
from shortlinks.redirect import table
from shortlinks.redirect.cached_link import CachedLink

ALIAS = "replica"
CHECK_SECONDS = 1
CHECKED_AT_ONCE = 2000


class Replica:
    def __init__(self) -> None:
        self.is_usable = False
        self._has_caught_up = False
        self._awaited: dict[Name, int] = {}  # Revisions not yet seen on the replica.
        self._lock = threading.Lock()

    def read(self, names: Collection[Name]) -> dict[Name, CachedLink | None]:
        """Read these links, omitting those that are missing or outdated on the replica."""
        awaited = {name: self._awaited.get(name, 0) for name in names}
        found = table.read(names, ALIAS).items()
        return {name: route for name, route in found if route and route.revision >= awaited[name]}

    def expect(self, revisions: Mapping[Name, int]) -> None:
        """Ignore the replica's rows for these links until it has these revisions."""
        if is_configured():
            with self._lock:
                for name, revision in revisions.items():
                    self._awaited[name] = max(revision, self._awaited.get(name, 0))

    def check(self) -> None:
        """Poll for the expected revisions. Success also re-enables the replica after a failure."""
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
    """Poll the replica in the background, if there is one."""
    if not is_configured():
        yield
        return
    background.attempt(nearby.check)
    with background.repeating(nearby.check, seconds=CHECK_SECONDS):
        yield


def _holds_older_changes() -> bool:
    """Whether the replica has every change that is too old to be replayed to a new process."""
    older = Change.objects.filter(made_at__lt=timezone.now() - change_feed.REPLAY)
    needed = older.aggregate(newest=Max("id"))["newest"]
    return needed is None or Change.objects.using(ALIAS).filter(id__gte=needed).exists()
