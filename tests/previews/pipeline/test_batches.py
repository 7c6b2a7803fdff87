"""Under load, results travel and are saved together. One that fails costs the others nothing."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError

from backends import current
from backends.queues import Job
from fetcher.jobs import sending
from fetcher.links import parse_link
from fetcher.worker import outbox
from previews import card_cache, tasks
from previews.models import Card
from previews.pipeline import saving

DOMAIN = "127.8.0.1"


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(sending, "send", lambda task, *values: messages.append((task, *values)))
    return messages


@pytest.fixture
def batch(transactional_db):
    """The results of three running fetches, whose titles are 0, 1 and 2."""
    results = []
    for number in range(3):
        card = Card.new(parse_link(f"http://{DOMAIN}:1/{number}"))
        card.take_lease()
        current.queues().push(DOMAIN, Job(card.lease, b""), slots=5, capacity=5)
        report = {"findings": {"visited": [card.url], "page": {"title": str(number)}}}
        results.append([json.dumps(report), json.dumps([card.key, card.lease, DOMAIN])])
    return results


def cached_titles():
    entries = [card_cache.cached(card.key) for card in Card.objects.order_by("url")]
    return [entry and entry.card.title for entry in entries]


def test_a_lone_result_is_sent_at_once(sent, monkeypatch):
    monkeypatch.setattr(outbox.time, "sleep", pytest.fail)
    outbox.Outbox("one", "many").add(("report", "ticket"))
    assert sent == [("one", "report", "ticket")]


def test_a_crowd_of_results_is_sent_once_each_in_few_messages(sent, monkeypatch):
    monkeypatch.setattr(outbox, "PAUSE_SECONDS", 0.3)
    results = [(str(number), "ticket") for number in range(100)]
    with ThreadPoolExecutor(20) as threads:
        list(threads.map(outbox.Outbox("one", "many").add, results))
    batches = [values[0] if task == "many" else [tuple(values)] for task, *values in sent]
    assert sorted(result for each in batches for result in each) == sorted(results)
    assert max(map(len, batches)) == outbox.MAX_BATCH


def test_a_batch_is_saved_cached_and_announced_and_frees_its_slots(batch):
    topics = []
    unsubscribe = current.wakeups().subscribe(lambda topic, news: topics.append(topic))
    tasks.save_pages(batch)
    unsubscribe()
    assert cached_titles() == ["0", "1", "2"]
    assert {f"card:{card.key}" for card in Card.objects.filter(lease="")} == set(topics)
    assert (len(topics), current.queues().backlog().running) == (3, 0)


def test_a_forged_or_repeated_result_in_a_batch_changes_nothing(batch):
    key, _, _ = json.loads(batch[1][1])
    forged = [batch[1][0], json.dumps([key, "", DOMAIN])]
    repeated = [batch[0][0].replace('"0"', '"Again"'), batch[0][1]]
    tasks.save_pages([batch[0], forged, repeated, batch[2]])
    assert cached_titles() == ["0", None, "2"]


@pytest.mark.parametrize("error", [OperationalError, RuntimeError])
def test_from_a_failure_on_each_result_gets_its_own_task(batch, sent, monkeypatch, error):
    def finish(card, findings, finish=saving.finish):
        if findings.page.title == "1":
            raise error
        finish(card, findings)

    monkeypatch.setattr(saving, "finish", finish)
    tasks.save_pages(batch)
    assert cached_titles() == ["0", None, None]
    assert current.queues().backlog().running == 2
    assert sent == [("save_page", *result) for result in batch[1:]]
    monkeypatch.undo()
    for _, *result in sent:
        tasks.save_page(*result)
    assert cached_titles() == ["0", "1", "2"]
