"""Posts a batch of signed webhook messages, in an isolated worker."""

from typing import Annotated

import msgspec
from celery import shared_task

from backends.process import broker_clock
from fetcher.egress import posting
from fetcher.egress.limits import Deadline
from fetcher.failures import Failure, FetchError


class Message(msgspec.Struct, array_like=True):
    headers: dict[str, str]
    body: str


class Batch(msgspec.Struct, array_like=True):
    url: str
    messages: list[Message]
    start_by: float  # On the broker's clock. No request starts later, to end within the lease.
    timeout: float


class Outcome(msgspec.Struct, array_like=True):
    """The receiver's status, or why there is none."""

    status: Annotated[int, msgspec.Meta(ge=100, le=999)] | None = None
    failure: Failure | None = None

    @property
    def is_success(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


@shared_task(name="post_webhooks")
def post_webhooks(encoded: str) -> str:
    """Post the messages in order, until one fails or time is up. Returns their outcomes."""
    batch = msgspec.json.decode(encoded, type=Batch)
    outcomes = []
    for message in batch.messages:
        if broker_clock.now() > batch.start_by:
            break
        outcomes.append(outcome := _post(batch, message))
        if not outcome.is_success:
            break
    return msgspec.json.encode(outcomes).decode()


def _post(batch: Batch, message: Message) -> Outcome:
    headers = {"Content-Type": "application/json", **message.headers}
    try:
        body, deadline = message.body.encode(), Deadline(batch.timeout)
        return Outcome(posting.post(batch.url, headers, body, deadline))
    except FetchError as error:
        return Outcome(failure=error.failure)
