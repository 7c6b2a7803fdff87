import socket

import pytest

from tests.support.fetching import StubResolver
from tests.support.sites import NETWORK, ca_bundle


@pytest.fixture
def dns(monkeypatch):
    resolver = StubResolver()
    monkeypatch.setattr(socket, "getaddrinfo", resolver.getaddrinfo)
    return resolver


@pytest.fixture
def mock_web(settings, dns):
    """Mock sites may be fetched, and only the names in `dns` exist."""
    settings.LINKCARD_ALLOW_NETWORKS = [NETWORK]
    settings.LINKCARD_CA_BUNDLE = str(ca_bundle())
    settings.LINKCARD_EGRESS_PROXY = None
