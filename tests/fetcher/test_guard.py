"""The address policy and TLS from end to end: directly, and through our proxy."""

import socket
import threading
from ipaddress import ip_address

import pytest

from fetcher.egress.resolver import attempts
from fetcher.failures import Failure
from tests.support.fetching import failure_of, fetch
from tests.support.proxies import our_proxy
from tests.support.sites import Listener, Site

HELLO = {"*": {"body": "hello"}}
SPELLINGS = [
    *("127.0.0.1", "127.0.0.1.", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "0x7f.1"),
    *("%31%32%37.0.0.1", "①②⑦.0.0.1", "127。0。0。1", "0", "0.0.0.0"),
    *("[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "localhost", "LOCALHOST.", "inside.test"),
]


@pytest.fixture(autouse=True, params=["direct", "proxied"])
def way_out(request, mock_web, settings):
    if request.param == "direct":
        yield
        return
    with our_proxy() as settings.LINKCARD_EGRESS_PROXY:
        yield


@pytest.fixture
def listener():
    with Listener() as listener:
        yield listener
    assert listener.connections == 0


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_loopback_is_refused_in_every_spelling(listener, dns, scheme):
    dns.update({name: ["127.0.0.1"] for name in ("localhost", "localhost.", "inside.test")})
    failures = {host: failure_of(f"{scheme}://{host}:{listener.port}/") for host in SPELLINGS}
    assert failures == dict.fromkeys(SPELLINGS, Failure.PRIVATE_ADDRESS)


def test_a_backslash_does_not_move_the_host(listener):
    with Site(HELLO) as site:
        assert fetch(f"{site.origin}\\@127.0.0.1:{listener.port}/").data == b"hello"
        assert failure_of(f"{listener.origin}\\@{site.host}/") == Failure.PRIVATE_ADDRESS


def test_a_name_with_one_private_address_is_not_dialled_at_all(listener, dns):
    with Site(HELLO, port=listener.port) as site:
        dns["mixed.test"] = [site.address, listener.address]
        assert failure_of(f"http://mixed.test:{site.port}/") == Failure.PRIVATE_ADDRESS
    assert site.connections == 0


@pytest.mark.parametrize("tls", [False, True])
def test_a_name_that_changes_its_answer_is_looked_up_once_a_fetch(listener, dns, tls):
    with Site(HELLO, port=listener.port, tls=tls, names=["rebind.test"]) as site:
        dns["rebind.test"] = iter([[site.address], [listener.address]]).__next__
        url = f"{site.scheme}://rebind.test:{site.port}/"
        assert fetch(url).data == b"hello"
        assert dns.asked == ["rebind.test"]
        assert failure_of(url) == Failure.PRIVATE_ADDRESS


def test_a_denied_network_is_refused_inside_an_allowed_one(settings):
    with Site(HELLO) as site:
        settings.LINKCARD_DENY_NETWORKS = [site.address]
        assert failure_of(site.url()) == Failure.PRIVATE_ADDRESS
    assert site.connections == 0


def test_the_next_address_is_tried_when_one_is_down(dns):
    with Site(HELLO) as site:
        with Site(port=site.port) as down:
            dns["two.test"] = [down.address, site.address]
        assert fetch(f"http://two.test:{site.port}/").data == b"hello"


def test_address_families_take_turns():
    addresses = [
        ip_address(each) for each in ("2600::1", "2600::2", "2600::3", "2600::4", "11.0.0.1")
    ]
    tried = [(str(address), share) for address, share in attempts(addresses)]
    assert tried == [("2600::1", 0.5), ("11.0.0.1", 0.5), ("2600::2", 0.5), ("2600::3", 1)]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_an_unknown_name_is_a_dns_failure(scheme):
    assert failure_of(f"{scheme}://unknown.test/") == Failure.DNS


def test_the_deadline_covers_dns(dns):
    released = threading.Event()
    dns["slow.test"] = lambda: released.wait(20) and ["127.0.0.1"]
    assert failure_of("http://slow.test/", seconds=0.5) == Failure.TIMEOUT
    released.set()


def test_connecting_has_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr("fetcher.egress.wire.CONNECT_SECONDS", 0.5)
    monkeypatch.setattr("fetcher.proxy.session.CONNECT_SECONDS", 0.5)
    # With its backlog full, a listener leaves further attempts unanswered.
    with socket.create_server(("127.8.255.2", 0), backlog=0) as full, socket.socket() as first:
        first.connect(full.getsockname())
        assert (
            failure_of("http://{}:{}/".format(*full.getsockname()), seconds=600) == Failure.TIMEOUT
        )


@pytest.mark.parametrize("host", ["secure.test", "secure.test."])
def test_tls_names_the_host_and_not_its_address(dns, host):
    with Site(HELLO, tls=True, names=["secure.test"]) as site:
        dns[host] = [site.address]
        assert fetch(f"https://{host}:{site.port}/").data == b"hello"
    assert site.server_names == ["secure.test"]


def test_a_certificate_for_another_name_is_refused(dns):
    with Site(HELLO, tls=True, names=["secure.test"]) as site:
        dns["other.test"] = [site.address]
        assert failure_of(f"https://other.test:{site.port}/") == Failure.TLS
    assert site.requests == []


def test_an_unknown_authority_is_refused(settings):
    settings.LINKCARD_CA_BUNDLE = None
    with Site(HELLO, tls=True) as site:
        assert failure_of(site.url()) == Failure.TLS
