from celery import shared_task

from backends.tasks import TrustedTask
from moderation import changes


@shared_task(name="sweep_changes", base=TrustedTask)
def sweep_changes() -> None:
    changes.sweep()
