from dataclasses import replace
from ipaddress import ip_address

import pytest

from fetcher.egress import resolver
from fetcher.egress.target import RequestTarget


@pytest.fixture
def make_web(make_site, monkeypatch):
    """Makes one mock site that every name leads to. Its port replaces 443."""

    def make_web(*names):
        site = make_site(tls=True, names=names)
        target_of = RequestTarget.of

        def redirected(url):
            target = target_of(url)
            return replace(target, port=site.port) if target.port == 443 else target

        monkeypatch.setattr(resolver, "look_up", lambda name: [ip_address(site.address)])
        monkeypatch.setattr(RequestTarget, "of", redirected)
        return site

    return make_web
