from celery import shared_task

from backends.process.task_base import TrustedTask, drain
from moderation import change_feed, sweeping


@shared_task(name="sweep_changes", base=TrustedTask)
def sweep_changes() -> None:
    drain(change_feed.sweep)


@shared_task(name="sweep_moderation", base=TrustedTask)
def sweep_moderation() -> None:
    drain(sweeping.sweep)
