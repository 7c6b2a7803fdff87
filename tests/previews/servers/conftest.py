import socket

import pytest

from tests.support.fetching import StubResolver
from tests.support.proxies import our_proxy


@pytest.fixture
def dns(monkeypatch):
    resolver = StubResolver()
    monkeypatch.setattr(socket, "getaddrinfo", resolver.getaddrinfo)
    return resolver


@pytest.fixture(params=["direct", "behind the proxy"])
def _each_way_out(request, settings):
    if request.param == "direct":
        yield
    else:
        with our_proxy() as settings.LINKCARD_EGRESS_PROXY:
            yield
