from celery import shared_task

from backends.process.task_base import SAVE_RETRIES, TrustedTask, drain
from events import sweeping
from events.webhooks import dispatch, outcomes


@shared_task(name="save_deliveries", base=TrustedTask, max_retries=SAVE_RETRIES)
def save_deliveries(report: str, ticket: str) -> None:
    outcomes.save(report, ticket)
    dispatch.thread.wake()


@shared_task(name="sweep_events", base=TrustedTask)
def sweep_events() -> None:
    drain(sweeping.sweep)
