"""Short ways to use the client in tests."""

import socket
from ipaddress import ip_address

import pytest

from fetcher.client import Deadline, get
from fetcher.failures import FetchError


def fetch(url, *, seconds=20, limit=1024 * 1024, headers=None, cookies=None):
    with get(url, headers=headers or {}, deadline=Deadline(seconds), cookies=cookies) as response:
        return response.read(limit)


def failure_of(url, **options):
    with pytest.raises(FetchError) as caught:
        fetch(url, **options)
    return caught.value.failure


class StubResolver(dict):
    """Stands in for `socket.getaddrinfo`, so that no name leaves the machine.

    It maps a name to its addresses, or to a function that gives them.
    """

    def __init__(self):
        self.asked = []

    def getaddrinfo(self, host, port, *args, **kwargs):
        try:
            addresses = [str(ip_address(host))]
        except ValueError:
            self.asked.append(host)
            if host not in self:
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known") from None
            addresses = self[host]() if callable(self[host]) else self[host]
        return [
            (socket.AF_INET6 if ":" in each else socket.AF_INET, 1, 6, "", (each, port or 0))
            for each in addresses
        ]
