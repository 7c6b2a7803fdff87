"""What one request may use. The ASGI app is called directly, to count what it reads."""

import asyncio
import json
from pathlib import Path

import pytest

from backends.shares import Shared
from backends.web import bodies
from linkcard.asgi_app import application
from moderation import change_feed
from moderation.accounts import keys
from moderation.models import Account
from tests.service.bounds import views

pytestmark = [pytest.mark.urls(views.__name__), pytest.mark.django_db(transaction=True)]

MB = 2**20
ENDLESS = 10**10


class Client:
    """Sends `chunks`, and stalls if they are less than `size`."""

    def __init__(self, line, headers=None, chunks=(), size=None):
        method, path = line.split()
        size = sum(map(len, chunks)) if size is None else size
        headers = {"host": "testserver", "content-length": str(size)} | (headers or {})
        self.scope = {
            "type": "http",
            "method": method,
            "path": path,
            "raw_path": path.encode(),
            "query_string": b"",
            "scheme": "http",
            "server": ("x", 80),
            "client": ("x", 1),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
            "extensions": {"http.response.pathsend": {}},
        }
        self.unsent, self.missing = list(chunks), size
        self.is_stalled, self.gone = asyncio.Event(), asyncio.Event()

    async def run(self):
        await asyncio.wait_for(application(self.scope, self._receive, self._send), 120)
        return self.status

    async def _receive(self):
        if not self.unsent:
            self.is_stalled.set()
            await self.gone.wait()
            return {"type": "http.disconnect"}
        self.missing -= len(chunk := self.unsent.pop(0))
        return {"type": "http.request", "body": chunk, "more_body": self.missing > 0}

    async def _send(self, message):
        self.status = message.get("status") or self.status
        self.path = message.get("path")
        self.body = Path(self.path).read_bytes() if self.path else message.get("body")


def keyed(name):
    key = keys.create(Account.objects.create(name=name))
    return {"x-api-key": key, "content-type": "application/json"}


@pytest.fixture(autouse=True)
def _without_mirrors(monkeypatch):
    """An earlier test may have started the change feed, whose mirrors have since been dropped."""
    monkeypatch.setattr(change_feed.follower, "has_started", False)


@pytest.fixture
def session(admin_client):
    return {"cookie": f"sessionid={admin_client.cookies['sessionid'].value}"}


@pytest.mark.parametrize(
    ("line", "headers", "status"),
    [
        ("POST /nowhere", {}, 404),
        ("POST /api/v1/links", {}, 401),
        ("POST /api/v1/links", {"x-api-key": "lc_unknown"}, 401),
        ("POST /upload", {}, 403),
        ("POST /upload", {"cookie": "sessionid=" + "a" * 32}, 403),
    ],
)
def test_route_and_caller_are_checked_before_the_body_is_read(line, headers, status):
    client = Client(line, headers | {"expect": "100-continue"}, [b"x" * MB])
    assert asyncio.run(client.run()) == status
    assert client.unsent


def test_a_small_form_needs_no_session():
    client = Client("POST /upload", chunks=[b"name=x"])
    assert (asyncio.run(client.run()), client.body) == (200, b"6")


def test_a_route_may_take_a_large_upload_from_a_session(session):
    client = Client("POST /upload", session, [b"x" * MB] * 30)
    assert (asyncio.run(client.run()), int(client.body)) == (200, 30 * MB)
    assert asyncio.run(Client("POST /upload", session, [b"x" * MB] * 41).run()) == 413
    assert asyncio.run(Client("POST /try", session, [b"x" * MB] * 2).run()) == 413


def test_stalled_uploads_are_bounded_and_leave_room_for_other_accounts(monkeypatch):
    monkeypatch.setattr(bodies, "_bytes", Shared("test", 4 * MB))
    monkeypatch.setattr(bodies, "DISCARD_SECONDS", 0)
    greedy, other = keyed("greedy"), keyed("other")
    body = json.dumps({"url": "https://a.test/"}).encode().ljust(MB // 4)

    async def flood():
        clients = [Client("POST /api/v1/links", greedy, [b" " * (MB // 2)], MB) for _ in range(20)]
        running = [asyncio.create_task(client.run()) for client in clients]
        await asyncio.gather(*(client.is_stalled.wait() for client in clients))
        assert bodies._bytes.used == 3 * MB
        assert await Client("POST /api/v1/links", other, [body]).run() == 201
        for client in clients:
            client.gone.set()
        return sorted(await asyncio.gather(*running))

    assert asyncio.run(flood()) == [400] * 6 + [503] * 14
    assert bodies._bytes.used == 0


def test_a_silent_client_is_dropped(monkeypatch):
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.01)
    assert asyncio.run(Client("POST /upload", chunks=[b"x"], size=2).run()) == 408


def test_a_query_is_stopped_at_its_limit():
    client = Client(f"GET /hurried/{ENDLESS}")
    assert (asyncio.run(client.run()), json.loads(client.body)["code"]) == (503, "query_timeout")
    assert asyncio.run(Client("GET /patient/1000000").run()) == 200


def test_the_query_of_a_client_that_has_gone_is_stopped():
    views.counting.clear()
    views.counted.clear()

    async def give_up():
        client = Client(f"GET /patient/{ENDLESS}")
        running = asyncio.create_task(client.run())
        await asyncio.to_thread(views.counting.wait, 60)
        client.gone.set()
        return await running

    assert asyncio.run(give_up()) == 499
    assert views.counted.wait(60)


def test_an_export_has_no_time_limit_and_is_not_held_in_memory():
    client = Client("GET /export/2000000")
    assert (asyncio.run(client.run()), client.body) == (200, b"2000000" * MB)
    assert client.path
