from celery import shared_task

from backends.process.task_base import TrustedTask, drain
from shortlinks import expiry, idempotency
from shortlinks.cards import owner_image, redirects
from shortlinks.clicks import ledger


@shared_task(name="sweep_links", base=TrustedTask)
def sweep_links() -> None:
    drain(expiry.remove_idle)
    drain(expiry.mark_idle)
    idempotency.sweep()
    ledger.sweep()


@shared_task(name="adopt_link_images", base=TrustedTask)
def adopt_link_images() -> None:
    owner_image.adopt_waiting()


@shared_task(name="check_link_targets", base=TrustedTask)
def check_link_targets() -> None:
    redirects.check_due()
