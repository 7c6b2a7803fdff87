"""The parts of a URL that a request needs, from the same parser that the address policy uses."""

from dataclasses import dataclass

from fetcher import urls


@dataclass(frozen=True)
class RequestTarget:
    secure: bool
    host: str  # An IPv6 address keeps its brackets.
    port: int
    authority: str  # The Host header.
    path: str  # With the query, escapes untouched.

    @classmethod
    def of(cls, address: str) -> "RequestTarget":
        url = urls.parse(address)
        secure = url.protocol == "https:"
        # From `href`, because `search` drops the question mark of an empty query.
        path = url.href.partition("#")[0].removeprefix(f"{url.protocol}//{url.host}")
        return cls(secure, url.hostname, int(url.port or (443 if secure else 80)), url.host, path)
