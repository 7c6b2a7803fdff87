"""Moves fetches through the domain queues. A fetch is sent to Celery once it can start."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Literal

import msgspec
from celery import current_app
from django.conf import settings
from kombu.exceptions import OperationalError
from prometheus_client import Histogram

from backends import current, redis_clients
from backends.outages import Unavailable
from backends.process import broker_clock
from backends.queues import Job, Priority
from fetcher.jobs import identity, sending
from fetcher.jobs.messages import FetchId, WorkerRequest, WorkerResponse

logger = logging.getLogger("fetcher.dispatch")  # Its released name.

# A task must start within this share of its slot's time. The rest is for fetching and saving.
START_SHARE = 0.4
OPTIONS: dict[str, Any] = {  # For tasks that are sent with Celery's own `send_task`.
    **sending.HIDDEN_ARGUMENTS,
    "ignore_result": True,
    "declare": [],  # Redis creates a queue with its first message.
}
PROBE_QUEUE = "probe:sending"  # No worker reads it.

WAIT_SECONDS = Histogram(
    "linkcard_queue_wait_seconds",
    "Wait for a slot and a thread",
    ["chain"],
    buckets=(0.1, 1, 3, 10, 60),
)

CHAINS = {"page": ("fetch_page", "save_page"), "image": ("resize_image", "save_image")}
Chain = Literal["page", "image"]


class QueuedFetch(msgspec.Struct, array_like=True):
    """A fetch as it waits in a domain queue."""

    chain: Chain
    ticket: FetchId
    order: WorkerRequest
    celery_queue: str
    queued_at: float | None = None  # By the broker's clock.


Veto = Callable[[WorkerRequest], bool]

_vetoes: list[Veto] = []


def register_veto(veto: Veto) -> None:
    """Add a check that can cancel a fetch as it leaves its queue, maybe long after it joined."""
    _vetoes.append(veto)


def submit(parcel: QueuedFetch, *, priority: Priority, slots: int) -> None:
    """Queue a fetch, or raise `QueueFull`. If the broker is down, `heal` queues it later."""
    capacity = settings.LINKCARD_QUEUE_SIZE
    if priority == Priority.BACKGROUND:  # Leaves room for users' own links.
        capacity = max(1, capacity // 2)
    ticket, parcel.queued_at = parcel.ticket, broker_clock.now()
    pool = current.thread_pool(parcel.celery_queue)
    job = Job(ticket.lease, msgspec.json.encode(parcel), priority, ticket.account, pool)
    with suppress(Unavailable):
        _send_all(current.queues().push(ticket.queue, job, slots=slots, capacity=capacity))


def release(ticket: FetchId) -> None:
    release_all([ticket])


def release_all(tickets: Iterable[FetchId]) -> None:
    """Free the fetches' slots and threads, and send the fetches whose turn it is."""
    with suppress(Unavailable):
        _send_all(current.queues().release_all([(each.queue, each.lease) for each in tickets]))


def pause(ticket: FetchId, seconds: int) -> None:
    with suppress(Unavailable):
        current.queues().pause(ticket.queue, seconds)


def reap() -> None:
    """Free expired slots, and send the fetches that can start."""
    _send_all(current.queues().reap())


def probe() -> None:
    """Send a task as fetches are sent, and delete it again. Raises whatever prevents that."""
    sending.send("probe", queue=PROBE_QUEUE)
    with current_app.producer_or_acquire() as producer:
        producer.channel.queue_purge(PROBE_QUEUE)


def _send_all(payloads: Iterable[bytes]) -> None:
    for payload in payloads:
        try:
            _send(msgspec.json.decode(payload, type=QueuedFetch))
        except msgspec.DecodeError:
            logger.warning("A domain queue held a message that could not be decoded.")
        except (OperationalError, *redis_clients.ERRORS) as error:
            raise Unavailable("The broker is down.") from error


def _send(parcel: QueuedFetch) -> None:
    fetch, save = CHAINS[parcel.chain]
    order, ticket = parcel.order, _encode(parcel.ticket)
    if any(veto(order) for veto in _vetoes):
        report = WorkerResponse(findings=order.so_far, onward=order.journey, withheld=True)
        sending.send(save, _encode(report), ticket)
        return
    now = broker_clock.now()
    if parcel.queued_at is not None:
        WAIT_SECONDS.labels(parcel.chain).observe(max(0, now - parcel.queued_at))
    start_by = now + settings.LINKCARD_SLOT_SECONDS * START_SHARE
    arguments = (_encode(identity.signed(order)), start_by, parcel.ticket.request_id, ticket)
    sending.send(fetch, *arguments, queue=current.celery_queue(parcel.celery_queue))


def _encode(message: msgspec.Struct) -> str:
    return msgspec.json.encode(message).decode()
