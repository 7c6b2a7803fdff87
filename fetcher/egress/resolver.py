"""Resolves a host to its IP addresses, with a single DNS lookup."""

import socket
from concurrent.futures import Future, ThreadPoolExecutor
from ipaddress import ip_address
from itertools import chain, zip_longest

from django.conf import settings

from fetcher.egress.ip_policy import Address, IPPolicy, literal_address
from fetcher.egress.limits import Deadline
from fetcher.failures import Failure, FetchError

MAX_ATTEMPTS = 4

# getaddrinfo has no timeout, so it runs on a thread that can be abandoned. Threads start on demand.
_threads = ThreadPoolExecutor(max_workers=512, thread_name_prefix="dns")


def configured_policy() -> IPPolicy:
    return IPPolicy.of(settings.LINKCARD_ALLOW_NETWORKS, settings.LINKCARD_DENY_NETWORKS)


def webhook_policy() -> IPPolicy:
    """Webhooks have an allow list of their own, and neither list opens anything to the other."""
    return IPPolicy.of(settings.LINKCARD_WEBHOOK_NETWORKS, settings.LINKCARD_DENY_NETWORKS)


def look_up(name: str) -> list[Address]:
    try:
        answers = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise FetchError(Failure.DNS, f"{name} could not be resolved: {error}") from None
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


def start_resolving(host: str) -> Future[list[Address]]:
    if address := literal_address(host):
        known: Future[list[Address]] = Future()
        known.set_result([address])
        return known
    return _threads.submit(look_up, host)


def resolve(host: str, deadline: Deadline) -> list[Address]:
    seconds = deadline.timeout()
    answer = start_resolving(host)
    try:
        return answer.result(seconds)
    except TimeoutError:
        answer.cancel()
        raise FetchError(Failure.TIMEOUT, f"{host} was not resolved in time.") from None


def attempts(addresses: list[Address]) -> list[tuple[Address, float]]:
    """The addresses to try, each with the fraction of the remaining time that it may use.

    IPv4 and IPv6 alternate, so that a dead IPv6 route does not use up every attempt.
    """
    preferred = [each for each in addresses if each.version == addresses[0].version]
    others = [each for each in addresses if each.version != addresses[0].version]
    ordered = [each for each in chain(*zip_longest(preferred, others)) if each][:MAX_ATTEMPTS]
    return [(each, 1.0 if each is ordered[-1] else 0.5) for each in ordered]
