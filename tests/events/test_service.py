"""Events through the service as it is shipped, in both sizes."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest

from tests.events.receiver import Receiver
from tests.support.sites import eventually, page

WAITING_FEEDS = 100  # Several times a web process's threads.


@pytest.fixture
def key(stack, request):
    return stack.create_key(request.node.name[:100], "--scopes", "preview,webhooks")


def test_waiting_feeds_block_nothing_and_all_hear_as_does_the_webhook(stack, key, site):
    site.routes["/"] = page("The mill")
    head = f"GET /api/v1/events?wait=30 HTTP/1.1\r\nHost: test\r\nX-API-Key: {key}\r\n\r\n"
    with Receiver() as receiver, ExitStack() as opened:
        webhook = stack.post("/api/v1/webhooks", {"url": receiver.url}, key=key).json()
        receiver.secret = webhook["secret"]
        address = ("127.0.0.1", stack.ports[-1])
        feeds = [
            opened.enter_context(socket.create_connection(address, 60))
            for _ in range(WAITING_FEEDS)
        ]
        for connection in feeds:
            connection.sendall(head.encode())
        assert stack.get("/api/v1/events", key=key, base=stack.bases[-1]).json()["results"] == []

        stack.post("/api/v1/previews", {"text": site.url(), "ref": "m1", "wait": 0}, key=key)
        answers = [results_from(connection) for connection in feeds]
        [event] = answers[0]
        assert (event["refs"], event["card"]["title"]) == (["m1"], "The mill")
        assert answers == [[event]] * WAITING_FEEDS
        assert eventually(lambda: receiver.events == [event], 60)

        stack.run("takedown", site.url(), "--note", "Reported")
        query = {"since": event["id"], "wait": 30}
        [removed] = stack.get("/api/v1/events", params=query, key=key).json()["results"]
        assert (removed["type"], removed["card"]["status"]) == ("card.removed", "removed")
        assert eventually(lambda: receiver.events == [event, removed], 60)


def results_from(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return json.load(response)["results"]


SLOW_TRANSACTION = """
import json, urllib.request
from django.db import transaction
from moderation.models import Account
from shortlinks import links

def ask(path, body=None):
    headers = {{"X-API-Key": "{key}", "Content-Type": "application/json"}}
    request = urllib.request.Request("{base}" + path, body and json.dumps(body).encode(), headers)
    return json.load(urllib.request.urlopen(request, timeout=60))

with transaction.atomic():
    links.create(Account.objects.get(name="slow"), url="{url}", code="slow", title="began first")
    ask("/api/v1/links", {{"url": "{url}", "code": "quick", "title": "committed first"}})
    first = ask("/api/v1/events?wait=30")
second = ask("/api/v1/events?wait=30&since=%d" % first["cursor"])
print([[event["link"]["title"] for event in each["results"]] for each in (first, second)])
"""


def test_a_transaction_that_commits_late_is_not_behind_the_cursor(full_stack, site):
    key = full_stack.create_key("slow")
    heard = full_stack.python(
        SLOW_TRANSACTION.format(key=key, base=full_stack.base, url=site.url())
    )
    assert heard == "[['committed first'], ['began first']]"


def test_a_reader_misses_nothing_while_several_processes_write(full_stack, site):
    stack, key = full_stack, full_stack.create_key("busy")
    site.routes["*"] = page()
    refs = [f"m{number}" for number in range(120)]

    def send(number):
        body = {"urls": [site.url(f"/{number % 10}")], "ref": refs[number], "wait": 0}
        return stack.post("/api/v1/previews", body, key=key, base=stack.bases[number % 2]).ok

    heard, cursor = [], 0
    with ThreadPoolExecutor(6) as pool:
        sent = pool.map(send, range(len(refs)))
        while len(heard) < len(refs):
            answer = stack.get(f"/api/v1/events?wait=30&since={cursor}", key=key).json()
            assert answer["results"]
            heard += [ref for event in answer["results"] for ref in event["refs"]]
            cursor = answer["cursor"]
    assert all(sent)
    assert sorted(heard) == sorted(refs)
