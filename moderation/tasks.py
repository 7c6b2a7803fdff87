from celery import shared_task

from backends.process.task_base import TrustedTask, drain
from moderation import change_feed, sweeping, takedowns
from moderation.subscriptions import syncing


@shared_task(name="sweep_changes", base=TrustedTask)
def sweep_changes() -> None:
    drain(change_feed.sweep)


@shared_task(name="sweep_moderation", base=TrustedTask)
def sweep_moderation() -> None:
    drain(sweeping.sweep)


@shared_task(name="end_takedowns", base=TrustedTask)
def end_takedowns() -> None:
    drain(takedowns.restore_expired)


@shared_task(name="sync_block_lists", base=TrustedTask)
def sync_block_lists() -> None:
    syncing.start_due()
