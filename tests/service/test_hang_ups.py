"""A request that did not arrive whole changes nothing, even if its first part would parse."""

import json
import socket
import struct

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import free_port
from tests.support.sites import eventually
from tests.support.stack import Stack

pytestmark = pytest.mark.xdist_group("hang-ups")

CHUNKED = "Transfer-Encoding: chunked"
UNFINISHED = {
    "before the announced length": lambda body: (f"Content-Length: {len(body) + 9}", body),
    "inside a chunk": lambda body: (CHUNKED, f"{len(body) + 9:x}\r\n{body}"),
    "before the last chunk": lambda body: (CHUNKED, f"{len(body):x}\r\n{body}\r\n"),
    "at a malformed chunk": lambda body: (CHUNKED, f"{len(body):x}\r\n{body}\r\nnonsense\r\n"),
}


@pytest.fixture(scope="module")
def stack():
    with Stack("embedded", env={"LINKCARD_METRICS_PORT": str(free_port())}) as stack:
        yield stack


def send(stack, request_line, framing, content):
    """Returns the open connection, once the server is reading the body."""
    lines = [f"{request_line} HTTP/1.1", f"Host: 127.0.0.1:{stack.ports[0]}", framing]
    lines += [f"X-API-Key: {stack.key}", "Content-Type: application/json", "Expect: 100-continue"]
    client = socket.create_connection(("127.0.0.1", stack.ports[0]), timeout=60)
    client.sendall("\r\n".join([*lines, "", ""]).encode())
    assert client.recv(1024).startswith(b"HTTP/1.1 100")
    client.sendall(content.encode())
    return client


def hang_up(client, how):
    with client:
        if how == "reset":
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        else:
            client.shutdown(socket.SHUT_WR)


def refusals(stack):
    """A client that has gone sees no answer, so the metrics tell when its request has ended."""
    text = stack.get(f"http://127.0.0.1:{stack.env['LINKCARD_METRICS_PORT']}/metrics", key="").text
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    return sum(each.value for each in samples if each.labels.get("status") == "400")


@pytest.mark.parametrize("how", ["close", "reset"])
@pytest.mark.parametrize("where", UNFINISHED)
def test_half_a_request_creates_nothing(stack, site, where, how):
    body = json.dumps({"url": site.url()})
    before = refusals(stack)
    hang_up(send(stack, "POST /api/v1/links", *UNFINISHED[where](body)), how)
    assert eventually(lambda: refusals(stack) > before)
    assert not stack.sql("SELECT 1 FROM shortlinks_shortlink WHERE url = %s", site.url())


def test_half_a_request_deletes_nothing(stack, site):
    path = f"/api/v1/links/{stack.post('/api/v1/links', {'url': site.url()}).json()['code']}"
    before = refusals(stack)
    hang_up(send(stack, f"DELETE {path}", "Content-Length: 2", ""), "close")
    assert eventually(lambda: refusals(stack) > before)
    assert stack.get(path).status_code == 200


def test_a_whole_request_in_chunks_is_carried_out(stack, site):
    body = json.dumps({"url": site.url()})
    chunks = "".join(f"{len(part):x}\r\n{part}\r\n" for part in (body[:5], body[5:], ""))
    with send(stack, "POST /api/v1/links", CHUNKED, chunks) as client:
        assert client.recv(1024).startswith(b"HTTP/1.1 201")
