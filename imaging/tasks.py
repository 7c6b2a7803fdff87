from celery import shared_task

from backends.process.task_base import SAVE_RETRIES, TrustedTask, drain
from fetcher.jobs import results
from imaging import cdn_purge, saving, sweep


@shared_task(name="save_image", base=TrustedTask, max_retries=SAVE_RETRIES)
def save_image(report: str, ticket: str) -> None:
    results.receive("image", report, ticket, saving.save)


@shared_task(name="sweep_images", base=TrustedTask)
def sweep_images() -> None:
    drain(sweep.sweep)


@shared_task(name="purge_cdn", base=TrustedTask)
def purge_cdn() -> None:
    drain(cdn_purge.run_next)
