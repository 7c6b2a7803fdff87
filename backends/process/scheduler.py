"""Beat's scheduler, on the monotonic clock."""

import time
from functools import cached_property
from typing import Any

from celery.beat import ScheduleEntry, Scheduler


class MonotonicScheduler(Scheduler):
    """Sends each task at its interval. Celery's own stops for as long as the clock steps back.

    It keeps no schedule file, as every interval is short.
    """

    @cached_property
    def _last_sent(self) -> dict[str, float]:
        return {}

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Send the tasks that are due, and return the seconds until the next tick."""
        now, pause = time.monotonic(), float(self.max_interval or 1)
        for name, entry in self.schedule.items():
            interval = self.interval_of(entry)
            remaining = self._last_sent.setdefault(name, now) + interval - now
            if remaining <= 0:
                self._last_sent[name], remaining = now, interval
                self.apply_entry(entry, producer=self.producer)
            pause = min(pause, remaining)
        return pause

    def interval_of(self, entry: ScheduleEntry) -> float:
        schedule: Any = entry.schedule
        return float(schedule.seconds)
