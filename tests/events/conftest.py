from contextlib import ExitStack

import pytest

from events import relay
from events.webhooks import dispatch
from tests.events.feed_reader import FeedReader
from tests.events.receiver import Receiver
from tests.support.stack import WEBHOOK_NETWORK


@pytest.fixture
def feed(api, settings):
    """The `api` fixture's feed, with the relay and the webhook sender running."""
    settings.LINKCARD_WEBHOOK_NETWORKS = [WEBHOOK_NETWORK]
    with relay.thread.running(), dispatch.thread.running():
        yield FeedReader(api)


@pytest.fixture
def make_receiver(api, feed):
    """Starts a receiver, and makes a webhook for it. `path` is that webhook's route."""
    with ExitStack() as receivers:

        def make(client=api, **fields):
            receiver = receivers.enter_context(Receiver())
            created = client.post("/api/v1/webhooks", {"url": receiver.url, **fields})
            assert created.status_code == 201, created.content
            receiver.secret = created.json()["secret"]
            receiver.path = f"/api/v1/webhooks/{created.json()['id']}"
            return receiver

        yield make


@pytest.fixture
def receiver(make_receiver):
    return make_receiver()
