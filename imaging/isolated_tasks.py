"""The image task that runs in the isolated worker. It imports no models."""

from celery import shared_task

from fetcher import tasks
from fetcher.worker import files
from imaging import pipeline

files.register_renderer(pipeline.render)


@shared_task(name="resize_image")
def resize_image(order: str, start_by: float, request_id: str) -> str:
    return tasks.run_order(order, start_by, request_id)
