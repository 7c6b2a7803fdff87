from celery import shared_task

from backends.process.task_base import TrustedTask, drain
from shortlinks import expiry, idempotency, own_cards
from shortlinks.clicks import ledger


@shared_task(name="sweep_links", base=TrustedTask)
def sweep_links() -> None:
    drain(expiry.remove_idle)
    drain(expiry.mark_idle)
    idempotency.sweep()
    ledger.sweep()


@shared_task(name="adopt_link_images", base=TrustedTask)
def adopt_link_images() -> None:
    own_cards.adopt_waiting()
