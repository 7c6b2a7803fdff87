import json
import threading
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from events.models import Delivery, Webhook
from events.webhooks import dispatch, outcomes
from tests.events.feed_reader import client_of
from tests.support.asking import card_of
from tests.support.sites import Listener, eventually, page


@pytest.fixture
def send(feed, site):
    """Sends a message, and gives its event."""
    site.routes["*"] = page()

    def send(ref="m1"):
        feed.send(ref, site.url(f"/{ref}"))
        return feed.next()

    return send


def latest(api, receiver, **expected):
    """The newest delivery, once it has these values."""

    def look():
        delivery = api.get(f"{receiver.path}/deliveries").json()["results"][0]
        return delivery if expected.items() <= delivery.items() else None

    found = eventually(look, 30)
    assert found, api.get(f"{receiver.path}/deliveries").json()
    return found


def test_a_receiver_gets_the_feeds_event_signed_and_again_on_request(api, receiver, send):
    event = send()
    delivery = latest(api, receiver, state="delivered", http_status=204, next_attempt_at=None)
    assert (receiver.events, receiver.forgeries) == ([event], 0)
    assert api.post(f"{receiver.path}/deliveries/{delivery['id']}/resend").status_code == 202
    assert eventually(lambda: receiver.events == [event, event], 30)
    assert api.post(f"{receiver.path}/deliveries/{2**70}/resend").status_code == 404


def test_a_webhook_gets_only_its_accounts_events_of_its_types(make_receiver, receiver, send):
    make_receiver(types=["card.removed"])
    make_receiver(client_of("other"))
    send()
    assert [each.webhook.url for each in Delivery.objects.all()] == [receiver.url]


@pytest.mark.parametrize("status", [500, 404, 302])
def test_a_refused_event_is_tried_again_and_holds_up_no_other(api, receiver, send, status):
    receiver.answer = lambda event: status if event["refs"] == ["m1"] else 200
    first = send("m1")
    assert str(status) in latest(api, receiver, state="pending", http_status=status)["error"]
    second = send("m2")
    assert eventually(lambda: receiver.events == [second], 30)
    receiver.answer = lambda event: 200
    Delivery.objects.filter(state="pending", event=first["id"]).update(due_at=timezone.now())
    dispatch.thread.wake()
    assert eventually(lambda: receiver.events == [second, first], 30)


def test_pauses_grow_and_fill_a_day():
    pauses = [outcomes.pause_after(attempts) for attempts in range(1, 17)]
    assert [pause.seconds for pause in pauses[:4]] == [2, 6, 18, 54]
    assert pauses == sorted(pauses)
    assert sum(pauses[:-1], timedelta()) < outcomes.PATIENCE < sum(pauses, timedelta())


def test_a_receiver_that_fails_for_a_day_is_switched_off_and_can_catch_up(api, receiver, send):
    receiver.answer = lambda event: 503
    event = send("m1")
    latest(api, receiver, http_status=503)
    Webhook.objects.update(failing_since=F("failing_since") - outcomes.PATIENCE)
    latest(api, receiver, state="failed")
    webhook = api.get(receiver.path).json()
    assert (webhook["enabled"], "a day" in webhook["disabled_reason"]) == (False, True)
    send("m2")
    assert api.post(f"{receiver.path}/resend").status_code == 400

    receiver.answer = lambda event: 200
    assert api.patch(receiver.path, {"enabled": True}).json()["failing_since"] is None
    assert api.post(f"{receiver.path}/resend").json() == {"resent": 1}
    assert eventually(lambda: receiver.events == [event], 30)


def test_one_delivery_is_given_up_after_a_day(api, receiver, send):
    receiver.answer = lambda event: 500
    send()
    Delivery.objects.update(queued_at=F("queued_at") - outcomes.PATIENCE)
    latest(api, receiver, state="failed", next_attempt_at=None)
    assert api.get(receiver.path).json()["enabled"]


def test_a_stalled_receiver_gets_one_request_and_delays_nobody(make_receiver, send, settings):
    settings.LINKCARD_SLOT_SECONDS = 600
    stalled, healthy, release = make_receiver(), make_receiver(), threading.Event()
    stalled.answer = lambda event: release.wait(120) and 200
    events = [send(f"m{number}") for number in range(3)]
    assert eventually(lambda: healthy.events == events and stalled.attempts, 30)
    assert stalled.attempts == events[:1]
    release.set()
    assert eventually(lambda: stalled.events == events, 30)


def test_a_receiver_that_never_answers_times_out(api, receiver, send, settings):
    event, release = send("m1"), threading.Event()
    delivery = latest(api, receiver, state="delivered", event_id=event["id"])
    settings.LINKCARD_SLOT_SECONDS = 3
    receiver.answer = lambda event: release.wait(120) and 200
    api.post(f"{receiver.path}/deliveries/{delivery['id']}/resend")
    latest(api, receiver, error="The receiver did not answer in time.", http_status=None)
    release.set()


def test_the_address_is_checked_on_every_delivery(api, receiver, send):
    with Listener() as private:
        Webhook.objects.update(url=f"http://localhost:{private.port}/")
        send()
        latest(api, receiver, error="The address is not public.")
        assert private.connections == 0


def test_the_webhook_networks_are_closed_to_previews(api, receiver):
    assert card_of(api, receiver.url)["reason"] == "private_address"


def test_a_workers_report_counts_only_for_the_batch_that_it_was_given(api, receiver, send):
    receiver.answer = lambda event: 410
    send()
    latest(api, receiver, state="failed")
    delivery = Delivery.objects.get()
    ticket = outcomes.ticket_for(delivery.webhook, [delivery])
    outcomes.save("[[200]]", ticket)  # The lease has ended.
    Delivery.objects.update(leased_until=timezone.now())
    outcomes.save("[[200]]", json.dumps([delivery.webhook_id, [delivery.pk]]))
    outcomes.save('[[200, "no such failure"]]', ticket)
    assert Delivery.objects.get().state == "failed"
    outcomes.save("[[200]]", ticket)
    assert Delivery.objects.get().state == "delivered"


def test_failing_receivers_together_hold_few_threads(make_receiver, send, settings, monkeypatch):
    settings.LINKCARD_SLOT_SECONDS = 600
    monkeypatch.setattr(dispatch, "MAX_FAILING_BATCHES", 2)
    failing, release = [make_receiver() for _ in range(4)], threading.Event()
    for each in failing:
        each.answer = lambda event: release.wait(120) and 200
    Webhook.objects.update(failures=1)
    healthy = make_receiver()
    events = [send("m1"), send("m2")]
    assert eventually(lambda: healthy.events == events, 30)
    assert Delivery.objects.filter(event=events[0]["id"]).exclude(leased_until=None).count() == 2
    release.set()
    assert eventually(lambda: all(each.events == events for each in failing), 30)
