"""Events in the full size behind the egress proxy, while its parts are killed."""

import json
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests

from tests.events.receiver import HOST, Receiver
from tests.support.processes import ROOT, Process, free_port, is_listening
from tests.support.sites import Listener, eventually, page
from tests.support.stack import Stack

pytestmark = pytest.mark.xdist_group("event-faults")

MESSAGES = 1000
LINKS = 250
PATIENCE = 120


@pytest.fixture(scope="module")
def service():
    port = free_port()
    env = {"LINKCARD_EGRESS_PROXY": f"http://127.0.0.1:{port}", "LINKCARD_SLOT_SECONDS": "9"}
    with Stack("full", env=env) as stack:
        stack.add_proxy(port).wait_until_ready()
        yield stack


class Chat:
    """Sends messages and follows the feed as a client should: it repeats what got no answer."""

    def __init__(self, stack):
        self.stack, self.sent, self.events, self.closed = stack, [], [], threading.Event()

    def send(self, ref, url):
        self._insist("POST", "/api/v1/previews", json={"text": url, "ref": ref, "wait": 0})
        self.sent.append(ref)

    def follow(self):
        cursor = 0
        while answer := self._insist("GET", f"/api/v1/events?wait=1&since={cursor}"):
            self.events += answer["results"]
            cursor = answer["cursor"]

    def _insist(self, method, path, **options):
        while not self.closed.is_set():
            with suppress(requests.RequestException):
                response = self.stack.request(method, path, **options)
                if response.status_code != 503:
                    assert response.status_code == 200, response.text
                    return response.json()
            time.sleep(0.2)
        return None


def refs_of(events, event_type):
    return sorted(ref for event in events if event["type"] == event_type for ref in event["refs"])


def test_every_event_arrives_by_both_ways_though_parts_are_killed(service, make_site):
    port, sites = free_port(), [make_site({"*": page("The mill")}) for _ in range(5)]
    webhook = service.post("/api/v1/webhooks", {"url": f"http://{HOST}:{port}/"}).json()
    command = [sys.executable, "-m", "tests.events.receiver", port, webhook["secret"]]
    receiver = Process(command, is_ready=lambda: is_listening(port, HOST), cwd=ROOT)
    urls = {f"m{n:04}": sites[n % 5].url(f"/{n * LINKS // MESSAGES}") for n in range(MESSAGES)}
    chat, refs = Chat(service), list(urls)

    def received():
        lines = receiver.log.splitlines(keepends=True)
        events = (json.loads(line) for line in lines if line[0] == "{" and line[-2:] == "}\n")
        return list({event["id"]: event for event in events}.values())

    def kill_amid(part, third, until=lambda: True):
        """Kill the part while a third of the messages are sent, and start it again."""
        first = len(chat.sent)
        sending = pool.map(lambda ref: chat.send(ref, urls[ref]), third)
        assert eventually(lambda: len(chat.sent) >= first + len(third) // 3, PATIENCE)
        part.kill()
        assert eventually(until, PATIENCE)
        part.start()
        list(sending)

    def has_failed():
        return service.get(f"/api/v1/webhooks/{webhook['id']}").json()["last_error"]

    with receiver, ThreadPoolExecutor(7) as pool:
        try:
            following = pool.submit(chat.follow)
            kill_amid(service.parts["web0"], refs[:333])
            kill_amid(service.parts["store"], refs[333:666])
            kill_amid(receiver, refs[666:], until=has_failed)
            assert eventually(lambda: refs_of(chat.events, "card.ready") == refs, PATIENCE)
            service.post("/api/v1/takedowns", {"domain": sites[0].host, "note": "Reported"})
            assert eventually(lambda: refs_of(chat.events, "card.removed") == refs[::5], PATIENCE)
        finally:
            chat.closed.set()
        following.result()

        def summary(events):
            return sorted((each["id"], each["type"], each["refs"], each["url"]) for each in events)

        def has_caught_up():
            time.sleep(0.3)  # Reading the whole log is not free.
            return summary(received()) == summary(chat.events)

        assert eventually(has_caught_up, PATIENCE), service.logs()
    assert all(event["url"] == urls[ref] for event in chat.events for ref in event["refs"])


def test_a_delivery_passes_the_proxy_and_its_secret_never_the_broker(service, site):
    site.routes["/"] = page()
    with Receiver(tls=site._tls_context(HOST)) as receiver:
        key = service.create_key("watched", "--scopes", "preview,webhooks")
        webhook = service.post("/api/v1/webhooks", {"url": receiver.url}, key=key).json()
        receiver.secret = webhook["secret"]
        with service.parts["broker"].client() as broker, broker.monitor() as monitor:
            service.post("/api/v1/previews", {"urls": [site.url()], "ref": "m1"}, key=key)
            commands, deadline = [], time.monotonic() + PATIENCE
            for command in monitor.listen():
                commands.append(command["command"])
                if receiver.url in commands[-1] or time.monotonic() > deadline:
                    break
        assert "webhook-signature" in commands[-1]
        assert webhook["secret"].removeprefix("whsec_")[:20] not in "".join(commands)
        assert eventually(lambda: receiver.events, PATIENCE)
        place = f"{HOST}:{receiver.server_address[1]} relayed"
        assert eventually(lambda: place in service.parts["proxy"].log, PATIENCE)


@pytest.mark.parametrize(
    ("header", "host"), [("", HOST), ("X-Linkcard-Webhook: 1\r\n", "127.0.0.1")]
)
def test_the_proxy_opens_the_webhook_networks_to_webhooks_and_nothing_more(service, header, host):
    proxy = ("127.0.0.1", int(service.env["LINKCARD_EGRESS_PROXY"].rpartition(":")[2]))
    with Listener(host) as private, socket.create_connection(proxy, 60) as connection:
        connection.sendall(f"CONNECT {host}:{private.port} HTTP/1.1\r\n{header}\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 403")
        assert private.connections == 0
