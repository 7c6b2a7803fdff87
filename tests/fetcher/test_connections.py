from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.cookiejar import CookieJar
from threading import Event

import pytest

from fetcher.client import Body, Deadline, get
from fetcher.egress import connections
from fetcher.failures import Failure, FetchError
from fetcher.proxy.session import Limits
from tests.support.sites import Listener, Site, eventually

pytestmark = pytest.mark.usefixtures("mock_web")

HELLO = {"body": "Hello", "keep_alive": True}
WHOLE = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello"


@pytest.fixture(autouse=True)
def patient_pool(monkeypatch):
    """A pool of the test's own, whose connections outlast the pauses of a busy machine."""
    monkeypatch.setattr(connections, "pool", connections.Pool())
    monkeypatch.setattr(connections, "IDLE_SECONDS", 60)
    monkeypatch.setattr(connections, "MAX_AGE_SECONDS", 60)


@pytest.fixture(params=["http", "https"])
def site(request):
    with Site({"*": HELLO}, tls=request.param == "https") as site:
        yield site


def read(url, *, limit=10_000, seconds=20, slots=5, cookies=None):
    with get(url, headers={}, deadline=Deadline(seconds), cookies=cookies, slots=slots) as response:
        return response.read(limit)


@pytest.mark.parametrize(
    "first",
    [{}, {"chunked": 2}, {"compress": "gzip"}, {"compress": "br", "chunked": 3}, {"body": ""}],
)
def test_requests_to_one_site_share_a_connection(site, first):
    site.routes["/first"] = HELLO | first
    read(site.url("/first"))
    assert [read(site.url()), read(site.url())] == [Body(b"Hello")] * 2
    assert site.connections == 1


def test_a_caller_without_slots_neither_reuses_nor_keeps_one(site):
    read(site.url())
    read(site.url(), slots=0)
    assert site.connections == 2
    assert eventually(lambda: site.open_connections == 0)


@pytest.mark.parametrize(
    "first",
    [
        HELLO | {"headers": {"Connection": "close"}},
        HELLO | {"body": "x" * 200_000},
        HELLO | {"raw": WHOLE.replace(b"1.1", b"1.0")},
        HELLO | {"raw": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nno size\r\n"},
        {"raw": WHOLE},  # It hangs up unannounced.
    ],
)
def test_a_connection_that_did_not_end_cleanly_is_replaced(site, first):
    site.routes["/first"] = first
    read(site.url("/first"))
    assert read(site.url()) == Body(b"Hello")
    assert (site.connections, site.hits("/")) == (2, 1)


def test_an_answer_that_nobody_asked_for_is_not_given_to_the_next_fetch(site):
    site.routes["/first"] = HELLO | {"raw": WHOLE + WHOLE.replace(b"Hello", b"Wrong") * 1000}
    assert [read(site.url("/first")), read(site.url())] == [Body(b"Hello")] * 2


def test_a_request_that_meets_a_hang_up_is_sent_once_more(site):
    read(site.url())
    site.routes["/next"] = lambda _: {"raw": b""} if site.connections == 1 else HELLO
    assert read(site.url("/next")) == Body(b"Hello")
    site.routes["/never"] = {"raw": b""}
    with pytest.raises(FetchError):
        read(site.url("/never"))
    assert site.hits("/never") == 2


def test_it_carries_no_other_fetchs_cookies(site):
    site.routes["/"] = HELLO | {"headers": {"Set-Cookie": "visitor=1"}}
    jar = CookieJar()
    for cookies in (jar, jar, CookieJar(), None):
        read(site.url(), cookies=cookies)
    assert [each.headers["Cookie"] for each in site.requests] == [None, "visitor=1", None, None]
    assert site.connections == 1


def test_each_fetch_has_its_own_deadline(site):
    site.routes["/slow"] = HELLO | {"delay": 600}
    first = Deadline(20)
    with get(site.url(), headers={}, deadline=first, slots=5) as response:
        response.read(100)
    first.__init__(0)
    assert read(site.url()) == Body(b"Hello")
    with pytest.raises(FetchError) as raised:
        read(site.url("/slow"), seconds=0.3)
    assert (raised.value.failure, site.connections) == (Failure.TIMEOUT, 1)
    assert eventually(lambda: site.open_connections == 0)


def test_each_fetch_has_its_own_byte_cap(site):
    site.routes["/large"] = HELLO | {"body": "x" * 400_000}
    site.routes["/padded"] = HELLO | {"headers": {f"X-{n}": "x" * 1000 for n in range(300)}}
    for _ in range(2):
        assert read(site.url("/large"), limit=500_000).cut_by is None
    with pytest.raises(FetchError) as raised:
        read(site.url("/padded"))
    assert (raised.value.failure, site.connections) == (Failure.TOO_LARGE, 1)


def test_a_name_that_turns_private_leads_no_request_there(dns):
    with Site({"*": HELLO}) as site, Listener(port=site.port) as private:
        url = f"http://mill.test:{site.port}/"
        dns["mill.test"] = [site.address]
        read(url)
        dns["mill.test"] = [private.address]
        site.routes["/"] = {"body": "Last"}
        assert read(url) == Body(b"Last")
        with pytest.raises(FetchError) as raised:
            read(url)
    assert (raised.value.failure, private.connections) == (Failure.PRIVATE_ADDRESS, 0)


def test_it_serves_only_the_policy_that_checked_it(site, settings):
    read(site.url())
    settings.LINKCARD_DENY_NETWORKS = [f"{site.address}/32"]
    with pytest.raises(FetchError) as raised:
        read(site.url())
    assert (raised.value.failure, len(site.requests)) == (Failure.PRIVATE_ADDRESS, 1)


def test_neither_a_connection_nor_a_session_vouches_for_another_name(dns):
    with Site({"*": HELLO}, tls=True, names=["mill.test"]) as site:
        dns["mill.test"] = dns["shop.mill.test"] = [site.address]
        for route in ({}, {}, HELLO):
            site.routes["/"] = route
            read(f"https://mill.test:{site.port}/")
        with pytest.raises(FetchError) as raised:
            read(f"https://shop.mill.test:{site.port}/")
    assert (raised.value.failure, len(site.requests)) == (Failure.TLS, 3)


def test_a_site_that_hangs_up_has_its_session_resumed():
    with Site({"*": {"body": "Hello"}}, tls=True) as site:
        assert [read(site.url()) for _ in range(5)] == [Body(b"Hello")] * 5
    assert (site.connections, site.resumed_sessions) == (5, 3)


def test_a_site_that_has_forgotten_its_session_is_verified_again():
    with Site({"*": {"body": "Hello"}}, tls=True) as site:
        for _ in range(2):
            read(site.url())
        site._tls = site._tls_context("another.test")
        with pytest.raises(FetchError) as raised:
            read(site.url())
        site._tls = site._tls_context(site.address)
        assert read(site.url()) == Body(b"Hello")
    assert (raised.value.failure, site.resumed_sessions) == (Failure.TLS, 0)


def test_idle_connections_count_among_the_domains_slots(dns):
    gate = Event()
    with ExitStack() as stack:
        www, images = (stack.enter_context(Site({"*": HELLO | {"gate": gate}})) for _ in range(2))
        dns |= {"www.mill.test": [www.address], "img.mill.test": [images.address]}
        threads = stack.enter_context(ThreadPoolExecutor(5))
        stack.callback(gate.set)

        def at_once(count, name, site):
            gate.clear()
            reads = threads.map(read, [f"http://{name}:{site.port}/"] * count)
            assert eventually(lambda: site.busy == count)
            gate.set()
            assert list(reads) == [Body(b"Hello")] * count

        at_once(5, "www.mill.test", www)
        at_once(2, "img.mill.test", images)
        assert eventually(lambda: (www.open_connections, images.open_connections) == (3, 2))


def test_idle_connections_are_closed(site, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.1)
    for _ in range(2):
        read(site.url())
        assert eventually(lambda: site.open_connections == 0)


def test_only_so_many_are_kept(site, monkeypatch):
    monkeypatch.setattr(connections, "MAX_IDLE", 1)
    with Site({"*": HELLO}) as other:
        read(site.url())
        read(other.url())
        assert eventually(lambda: (site.open_connections, other.open_connections) == (0, 1))


def test_one_that_has_carried_much_is_retired(site):
    site.routes["/"] = HELLO | {"body": "x" * (connections.MAX_RECEIVED_BYTES + 1)}
    assert read(site.url(), limit=2**21).cut_by is None
    assert eventually(lambda: site.open_connections == 0)


@pytest.mark.parametrize("megabytes", [1, 5, 5.33, 6, 64])
def test_a_whole_fetch_fits_in_what_the_proxy_has_left(settings, monkeypatch, megabytes):
    monkeypatch.undo()
    size = settings.LINKCARD_MAX_IMAGE_BYTES = int(megabytes * 2**20)
    for seconds in range(1, 31):
        settings.LINKCARD_FETCH_SECONDS = seconds
        caps = Limits.configured(1)
        assert connections.MAX_AGE_SECONDS + seconds < caps.seconds
        assert connections.MAX_RECEIVED_BYTES + size * 17 / 16 + 2**18 < caps.bytes_down
