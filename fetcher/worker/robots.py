"""robots.txt, for operators who choose to obey it."""

import threading
from collections.abc import Callable

from cachetools import TTLCache
from protego import Protego

from fetcher import client, sandbox, urls
from fetcher.failures import Failure, FetchError

MAX_BYTES = 500 * 1024  # The minimum that RFC 9309 requires a crawler to read.
MAX_REDIRECTS = 5  # And the minimum that it should follow.

HeadersFor = Callable[[str], dict[str, str]]  # Gives the headers to send to a URL.

_files: TTLCache[str, bytes] = TTLCache(16 * 2**20, ttl=3600, getsizeof=lambda f: len(f) + 200)
_lock = threading.Lock()


def check(
    url: str, user_agent: str, deadline: client.Deadline, headers_for: HeadersFor | None = None
) -> None:
    """Raises `FetchError` unless the site lets us fetch `url`."""
    address = f"{urls.parse(url).origin}/robots.txt"
    domain = urls.domain_at(url)
    with _lock:
        rules = _files.get(address)
    if rules is None:
        rules = _download(
            address, domain, headers_for or (lambda _: {"User-Agent": user_agent}), deadline
        )
        with _lock:
            _files[address] = rules
    if rules and not sandbox.run(allows, rules, url, user_agent, domain=domain):
        raise FetchError(Failure.ROBOTS)


def allows(rules: bytes, url: str, user_agent: str) -> bool:
    return Protego.parse(rules.decode("utf-8-sig", "replace")).can_fetch(url, user_agent)


def _download(
    address: str, domain: str, headers_for: HeadersFor, deadline: client.Deadline
) -> bytes:
    for _ in range(MAX_REDIRECTS + 1):
        with client.get(address, headers=headers_for(address), deadline=deadline) as response:
            if response.status >= 500:
                raise FetchError(Failure.ROBOTS, f"robots.txt answered {response.status}.")
            if response.status < 300:
                return _whole(response.read(MAX_BYTES))
            target = urls.resolve(response.headers.get("location", ""), address)
        # Our slot covers only this domain, so a redirect to another counts as no robots.txt.
        if response.status >= 400 or not target or urls.domain_at(target) != domain:
            break
        address = target
    return b""


def _whole(body: client.Body) -> bytes:
    if body.cut_by not in (None, Failure.TOO_LARGE):
        raise FetchError(Failure.ROBOTS, "robots.txt did not arrive whole.")
    return body.data
