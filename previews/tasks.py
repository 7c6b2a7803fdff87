from celery import shared_task

from backends.process.task_base import SAVE_RETRIES, TrustedTask, drain
from fetcher.jobs import dispatch, results
from imaging import saving as image_saving
from previews import cards, overrides
from previews.pipeline import choose_image, saving
from previews.upkeep import domain_health, sweep, terms


@shared_task(name="save_page", base=TrustedTask, max_retries=SAVE_RETRIES)
def save_page(report: str, ticket: str) -> None:
    results.receive("page", report, ticket, saving.save)


@shared_task(name="save_pages", base=TrustedTask)
def save_pages(batch: list[list[str]]) -> None:
    results.receive_batch("page", batch, saving.saving_batch)


@shared_task(name="heal", base=TrustedTask)
def heal() -> None:
    """Restart lost work and retry images. Slots are freed first, so that one run is enough."""
    dispatch.reap()
    image_saving.heal()
    saving.heal()
    overrides.adopt_images()
    choose_image.retry_missing()


@shared_task(name="refresh_wanted", base=TrustedTask)
def refresh_wanted() -> None:
    cards.refresh_wanted()


@shared_task(name="sweep_cards", base=TrustedTask)
def sweep_cards() -> None:
    drain(sweep.sweep)
    drain(terms.fill)


@shared_task(name="sweep_health", base=TrustedTask)
def sweep_health() -> None:
    drain(domain_health.sweep)
