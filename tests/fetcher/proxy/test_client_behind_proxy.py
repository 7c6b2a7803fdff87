"""The client behind our proxy and behind Squid."""

import pytest

from fetcher.client import Body, Deadline, get
from fetcher.egress import connections
from fetcher.failures import Failure
from tests.support.fetching import failure_of, fetch
from tests.support.proxies import our_proxy, squid
from tests.support.sites import Listener, Site, eventually

pytestmark = pytest.mark.usefixtures("mock_web")

HOSTS = {"site.test": "127.8.255.3", "inside.test": "127.0.0.1"}


@pytest.fixture(scope="module")
def squid_url():
    with squid(HOSTS) as url:
        yield url


@pytest.fixture(params=["ours", "squid"])
def proxy(request, mock_web, settings, dns):
    if request.param == "ours":
        dns.update({name: [address] for name, address in HOSTS.items()})
        with our_proxy() as settings.LINKCARD_EGRESS_PROXY:
            yield
    else:
        settings.LINKCARD_EGRESS_PROXY = request.getfixturevalue("squid_url")
        yield
        assert dns.asked == [], "Behind a proxy the worker needs no DNS."


@pytest.fixture(params=["http", "https"])
def site(request):
    with Site(tls=request.param == "https", address=HOSTS["site.test"], names=HOSTS) as site:
        site.origin = f"{site.scheme}://site.test:{site.port}"
        yield site


def test_a_page_arrives(proxy, site):
    site.routes["/a%2Fb?c=%7e"] = {"body": "x" * 500_000, "compress": "gzip"}
    assert fetch(site.url("/a%2Fb?c=%7e")) == Body(b"x" * 500_000)


def test_a_tunnel_is_kept_and_a_plain_request_has_a_connection_of_its_own(proxy, site, monkeypatch):
    monkeypatch.setattr(connections, "pool", connections.Pool())
    monkeypatch.setattr(connections, "IDLE_SECONDS", 60)
    for is_last in (False, False, True):
        site.routes["/"] = {"body": "Hello", "keep_alive": site.scheme == "https" and not is_last}
        with get(site.url(), headers={}, deadline=Deadline(20), slots=5) as response:
            assert response.read(100) == Body(b"Hello")
    assert site.connections == {"https": 1, "http": 3}[site.scheme]


def test_the_sites_own_403_is_a_response(proxy, site):
    site.routes["/"] = {"status": 403}
    with get(site.url(), headers={}, deadline=Deadline(20)) as response:
        assert response.status == 403


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_refusal_is_a_failure_and_never_a_page(proxy, scheme):
    with Listener() as listener:
        assert failure_of(f"{scheme}://inside.test:{listener.port}/") == Failure.PRIVATE_ADDRESS
    assert listener.connections == 0


@pytest.mark.parametrize(
    ("error", "expected"), [("ERR_DNS_FAIL 0", Failure.DNS), ("ERR_OTHER 0", Failure.CONNECTION)]
)
def test_squids_other_error_pages_are_failures_too(settings, error, expected):
    with Site({"*": {"status": 503, "headers": {"X-Squid-Error": error}}}) as proxy:
        settings.LINKCARD_EGRESS_PROXY = proxy.origin
        assert failure_of("http://site.test/") == expected


def test_a_site_that_is_down_is_a_connection_failure(proxy, site):
    site.close()
    assert failure_of(site.url()) == Failure.CONNECTION


def test_the_deadline_holds_and_frees_the_site(proxy, site):
    site.routes["/"] = {"body": "start" + "." * 999, "drip": 0.05, "drip_after": 5}
    body = fetch(site.url(), seconds=1)
    assert (body.data[:5], body.cut_by) == (b"start", Failure.TIMEOUT)
    assert eventually(lambda: site.open_connections == 0)


def test_nothing_is_fetched_around_a_proxy_that_is_down(settings, site, dns):
    dns["site.test"] = [site.address]
    with our_proxy() as settings.LINKCARD_EGRESS_PROXY:
        pass
    assert failure_of(site.url()) == Failure.CONNECTION
    assert site.connections == 0


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    ("headers", "expected"),
    [({"X-Smokescreen-Error": "denied"}, Failure.PRIVATE_ADDRESS), ({}, Failure.CONNECTION)],
)
def test_a_407_is_a_refusal_or_a_wrong_password(settings, scheme, headers, expected):
    with Site({"*": {"status": 407, "headers": headers}}) as proxy:
        settings.LINKCARD_EGRESS_PROXY = f"http://me:p%40ss@{proxy.host}:{proxy.port}"
        assert failure_of(f"{scheme}://site.test/") == expected
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="


def test_the_proxys_password_never_reaches_the_site(proxy, site, settings):
    settings.LINKCARD_EGRESS_PROXY = settings.LINKCARD_EGRESS_PROXY.replace("//", "//me:secret@")
    fetch(site.url())
    assert "Proxy-Authorization" not in site.requests[0].headers
