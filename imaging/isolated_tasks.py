"""The image task that runs in the isolated worker. It imports no models."""

from celery import shared_task

from fetcher import tasks
from fetcher.jobs import sending
from fetcher.worker import files
from imaging import pipeline

files.register_renderer(pipeline.render)


@shared_task(name="resize_image")
def resize_image(order: str, start_by: float, request_id: str, ticket: str = "") -> str:
    """A message without a ticket is the head of a Celery chain, which passes the result on."""
    report = tasks.run_order(order, start_by, request_id)
    if not ticket:
        return report
    sending.send("save_image", report, ticket)
    return ""
