import logging
import os
import re
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from fetcher.failures import Failure
from tests.support.fetching import failure_of, fetch
from tests.support.proxies import listens, our_proxy
from tests.support.sites import NETWORK, Listener, Site, eventually
from tests.support.stack import MANAGE

pytestmark = pytest.mark.usefixtures("mock_web")

COMMAND = [*MANAGE, "egress_proxy", "--port"]
ENV = {"LINKCARD_ALLOW_NETWORKS": NETWORK}


def exchange(proxy, text):
    """All that the proxy answers to a client that is not ours."""
    answer = b""
    with socket.socket() as client, suppress(ConnectionError):
        client.settimeout(20)
        client.connect(("127.0.0.1", int(proxy.rpartition(":")[2])))
        client.sendall(text.encode())
        while data := client.recv(65536):
            answer += data
    return answer


@pytest.mark.parametrize("line", ["CONNECT {}", "GET http://{}/"])
def test_refuses_a_private_address_whatever_the_client_checked(line):
    with our_proxy() as proxy, Listener() as listener:
        answer = exchange(proxy, line.format(f"2130706433:{listener.port}") + " HTTP/1.1\r\n\r\n")
    assert answer.startswith(b"HTTP/1.1 403 Forbidden\r\nX-Linkcard-Refusal: private_address\r\n")
    assert listener.connections == 0


def test_a_blocked_port_is_reported_as_such(settings, monkeypatch):
    monkeypatch.setattr(
        "fetcher.egress.ip_policy._REFUSED", []
    )  # Makes the mock site count as public.
    with our_proxy(allow=()) as settings.LINKCARD_EGRESS_PROXY, Site() as site:
        assert failure_of(site.url()) == Failure.BLOCKED_PORT
    assert site.connections == 0


def test_a_bad_request_is_told_its_cause():
    with our_proxy() as proxy:
        answer = exchange(proxy, "DELETE http://site.test/ HTTP/1.1\r\n\r\n")
    assert answer.startswith(b"HTTP/1.1 400 ")
    assert answer.endswith(b"Only CONNECT, GET and HEAD are served.\n")


def test_a_client_that_never_finishes_its_request_is_dropped():
    with our_proxy(request_seconds=0.1) as proxy:
        assert exchange(proxy, "GET http://site.test/") == b""


def test_a_second_request_on_a_plain_connection_goes_nowhere():
    with our_proxy() as proxy, Site({"*": {"delay": 0.1}}) as site:
        exchange(proxy, "".join(f"GET {site.url(p)} HTTP/1.1\r\n\r\n" for p in ("/a", "/b")))
    assert [request.path for request in site.requests] == ["/a"]


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize(
    ("route", "limits"),
    [({"endless": True}, {"bytes_down": 200_000}), ({"stall": True}, {"seconds": 1})],
)
def test_a_cut_at_a_cap_does_not_pass_for_the_end(settings, tls, route, limits):
    with our_proxy(**limits) as settings.LINKCARD_EGRESS_PROXY, Site({"/": route}, tls=tls) as site:
        body = fetch(site.url())
        assert eventually(lambda: site.open_connections == 0)
    assert body.cut_by == Failure.CONNECTION
    assert len(body.data) <= 200_000


def test_uploads_through_a_tunnel_are_capped(settings):
    with our_proxy(bytes_up=5000) as settings.LINKCARD_EGRESS_PROXY, Site(tls=True) as site:
        assert failure_of(site.url(), headers={"X": "x" * 9000}) == Failure.CONNECTION
    assert site.requests == []


def test_connections_past_the_cap_are_busy(settings):
    gate = threading.Event()
    with (
        our_proxy(connections=1) as settings.LINKCARD_EGRESS_PROXY,
        Site({"/": {"gate": gate, "body": "hi"}}) as site,
        ThreadPoolExecutor() as threads,
    ):
        first = threads.submit(fetch, site.url())
        assert eventually(lambda: site.requests)
        assert failure_of(site.url()) == Failure.BUSY
        gate.set()
        assert first.result().data == b"hi"


def test_the_log_names_the_host_but_not_the_path(settings, caplog):
    caplog.set_level(logging.INFO, "fetcher.proxy")
    with our_proxy() as settings.LINKCARD_EGRESS_PROXY, Site() as site:
        fetch(site.url("/secret?token=secret"))
    (record,) = caplog.records
    assert (record.host, record.port, record.outcome) == (site.host, site.port, "relayed")
    assert "secret" not in repr(vars(record))


def test_the_command_finishes_its_connections_on_sigterm(settings):
    gate = threading.Event()
    with (
        subprocess.Popen([*COMMAND, "0"], env=ENV, stderr=subprocess.PIPE, text=True) as process,
        Site({"/": {"gate": gate, "body": "hi"}, "/other": {}}) as site,
        ThreadPoolExecutor() as threads,
    ):
        try:
            place = re.search(r"127\.[\d.:]+", process.stderr.readline())[0]
            settings.LINKCARD_EGRESS_PROXY = f"http://{place}"
            answer = threads.submit(fetch, site.url())
            assert eventually(lambda: site.requests)
            process.terminate()
            assert eventually(lambda: not listens(int(place.partition(":")[2])))
            gate.set()
            assert answer.result().data == b"hi"
            assert process.wait(20) == os.EX_OK
        finally:
            process.kill()


def test_the_command_says_when_its_port_is_taken():
    with Listener() as taken:
        command = [*COMMAND, str(taken.port)]
        result = subprocess.run(command, env=ENV, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert f"Cannot listen on 127.0.0.1:{taken.port}" in result.stderr
