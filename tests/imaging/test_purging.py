import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.utils import timezone

from imaging import tasks
from moderation.models import Purge
from tests.support.asking import card_of
from tests.support.sites import image, page
from tests.support.staff import command


@pytest.fixture
def cdn(settings):
    """A webhook that answers with its `statuses` in turn, and then with 204."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((self.headers["Authorization"], body["urls"]))
            self.send_response(server.statuses.pop(0) if server.statuses else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.statuses = [], []
        settings.LINKCARD_PURGE_URL = f"http://127.0.0.1:{server.server_port}/purge"
        settings.LINKCARD_PURGE_TOKEN = "token"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def let_time_pass(runs):
    for _ in range(runs):
        Purge.objects.update(due_at=timezone.now())
        tasks.purge_cdn()


def test_the_webhook_gets_every_variant_of_what_went_until_it_accepts(api, site, cdn):
    site.routes |= {"/own": image(), "/shared": image(), "/bad/1": page(image="/own")}
    site.routes["*"] = page(image="/shared")
    own, *_ = (card_of(api, site.url(path))["image"]["url"] for path in ("/bad/1", "/bad/2", "/ok"))
    cdn.statuses = [500, 302]
    api.post("/api/v1/takedowns", {"prefix": site.url("/bad/"), "note": "x"})
    let_time_pass(5)

    stem = own.removesuffix("webp")
    wanted = [
        f"{stem}{kind}{size}" for kind in ("webp", "jpg") for size in ("", "?w=320", "?w=640")
    ]
    assert cdn.calls == [("Bearer token", wanted)] * 3
    assert not Purge.objects.exists()


def test_a_function_hears_of_erased_images(api, site, settings, monkeypatch):
    purged = []
    monkeypatch.setattr(tasks, "operators_hook", purged.extend, raising=False)
    settings.LINKCARD_PURGE_HOOK = "imaging.tasks.operators_hook"
    site.routes |= {"/": page(image="/a"), "/a": image()}
    address = card_of(api, site.url())["image"]["url"]
    command("erase", site.url())
    let_time_pass(1)
    assert address in purged


def test_without_a_hook_nothing_piles_up(api):
    api.post("/api/v1/takedowns", {"domain": "a.example", "note": "x"})
    assert not Purge.objects.exists()
