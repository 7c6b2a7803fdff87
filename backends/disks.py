"""Knows which disk is full, so that checks can name it, and notices when it has room again."""

import errno
import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from backends import current
from backends.outages import OUTAGES, Unavailable

logger = logging.getLogger(__name__)

ROOM_BYTES = 2**20  # With less than this free, a disk counts as full.
PROBE_SECONDS = 1
MARK_SECONDS = 4  # How long other processes believe the last probe.

known: list["Disk"] = []


class DiskFull(Unavailable):
    """A write was refused for lack of space. Reads still work."""


class Disk:
    """The space of one store. `has_room` tries a write, and `folder` says where, if it is local.

    The process whose write failed probes until there is room, and tells the others by the cache.
    """

    def __init__(
        self, part: str, has_room: Callable[[], bool], folder: Callable[[], Path | None]
    ) -> None:
        self.part = part
        self.message = f"The disk of the {part} is full."
        self.has_room = has_room
        self._folder = folder
        self._probing = threading.Lock()
        known.append(self)

    @property
    def has_refused(self) -> bool:
        """Whether a write of this process failed, and no probe has passed since."""
        return self._probing.locked()

    def is_full(self) -> bool:
        """Whether any process has found it full, or its folder has no space. Writes nothing."""
        if self.has_refused or current.cache().get(self._mark):
            return True
        folder = self._folder()
        return folder is not None and free_bytes(folder) < ROOM_BYTES

    def refusal(self) -> DiskFull:
        """Record that a write failed for lack of space, and return the error to raise."""
        if self._probing.acquire(blocking=False):
            OUTAGES.labels(self.part).inc()
            logger.warning(self.message)
            threading.Thread(target=self._await_room, name="probe", daemon=True).start()
        return DiskFull(self.message)

    @property
    def _mark(self) -> str:
        return f"full:{self.part}"

    def _await_room(self) -> None:
        try:
            while not self.has_room():
                current.cache().put(self._mark, b"1", version=0, seconds=MARK_SECONDS)
                time.sleep(PROBE_SECONDS)
            current.cache().forget([self._mark], below=0)
            logger.info("The disk of the %s has room again.", self.part)
        finally:
            self._probing.release()


def is_out_of_space(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def free_bytes(folder: Path) -> int:
    """The space that this process may use in the folder, which need not exist yet."""
    space = os.statvfs(next(each for each in (folder, *folder.parents) if each.exists()))
    if not space.f_blocks:  # Some network file systems report no size.
        return ROOM_BYTES
    return (space.f_bavail if os.geteuid() else space.f_bfree) * space.f_frsize


def takes_a_file(folder: Path) -> bool:
    """Whether there is room. Unlike `free_bytes`, it also finds a quota that is used up."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(ROOM_BYTES))
    except OSError as error:
        return not is_out_of_space(error)
    return True
