"""Sends the Celery tasks of a fetch."""

import secrets

from celery import current_app
from django.conf import settings
from kombu import Producer

STORE_QUEUE = "store"
# Arguments hold users' links, so keep them out of Celery's logs.
HIDDEN_ARGUMENTS = {"argsrepr": "(…)", "kwargsrepr": "{}"}

_idle: list[Producer] = []  # Borrowing from Celery's pool costs a third as much as sending.


def send(task: str, *arguments: object, queue: str = STORE_QUEUE) -> None:
    """Publish a message of Celery's protocol 2, with only the headers that a worker needs.

    `send_task` costs twice as much, for routing and result tracking that these tasks do not use.
    """
    headers = {"lang": "py", "task": task, "id": secrets.token_hex(12), **HIDDEN_ARGUMENTS}
    producer = _producer()
    try:
        producer.publish(
            (arguments, {}, {}),
            routing_key=queue,
            headers=headers,
            serializer="json",
            retry=True,
            retry_policy=settings.CELERY_TASK_PUBLISH_RETRY_POLICY,
        )
    finally:
        _idle.append(producer)


def _producer() -> Producer:
    try:
        return _idle.pop()
    except IndexError:
        return Producer(current_app.connection_for_write(), auto_declare=False)
