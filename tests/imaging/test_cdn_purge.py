import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.utils import timezone

from imaging import cdn_purge, tasks
from moderation.models import Purge
from tests.support.asking import card_of
from tests.support.sites import image, page
from tests.support.staff import command


@pytest.fixture
def cdn(settings):
    """A webhook that answers with its `statuses` in turn, and then with 204.

    While it has `answers`, it sends those with a 200, as Cloudflare does.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((self.headers["Authorization"], body))
            answer = server.answers.pop(0) if server.answers else b""
            self.send_response(
                server.statuses.pop(0) if server.statuses else 200 if answer else 204
            )
            self.end_headers()
            self.wfile.write(answer)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.statuses, server.answers = [], [], []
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
    assert cdn.calls == [("Bearer token", {"urls": wanted})] * 3
    assert not Purge.objects.exists()


ACCEPTED = b'{"success": true, "errors": [], "messages": [], "result": {"id": "1"}}'
DECLINED = b'{"success": false, "errors": [{"code": 1012, "message": "No"}], "result": null}'


def test_cloudflare_is_asked_until_it_reports_success(transactional_db, cdn, settings, caplog):
    settings.LINKCARD_PURGE_FORMAT = "cloudflare"
    cdn.statuses, cdn.answers = [429], [DECLINED, DECLINED, b"<html>", ACCEPTED]
    cdn_purge.request(["/images/a.webp"])
    let_time_pass(6)

    assert [(token, list(body)) for token, body in cdn.calls] == [("Bearer token", ["files"])] * 4
    assert f"{settings.LINKCARD_PUBLIC_URL}/images/a.jpg?w=320" in cdn.calls[0][1]["files"]
    assert "answered 429" in caplog.text
    assert "error codes [1012]" in caplog.text
    assert not Purge.objects.exists()


def test_a_large_purge_is_split_into_calls_that_cloudflare_takes(transactional_db, cdn, settings):
    settings.LINKCARD_PURGE_FORMAT = "cloudflare"
    cdn.answers = [ACCEPTED] * 5
    cdn_purge.request([f"/images/{number}.webp" for number in range(21)])
    let_time_pass(1)
    assert sorted(len(body["files"]) for _, body in cdn.calls) == [6, 30, 30, 30, 30]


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
