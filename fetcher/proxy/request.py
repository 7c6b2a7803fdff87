"""Parses a client's request to the proxy. Pure, and stricter than HTTP: nothing is guessed."""

import re
from dataclasses import dataclass

from fetcher.egress.posting import WEBHOOK_HEADER
from fetcher.egress.target import RequestTarget
from fetcher.urls import InvalidURL

_REQUEST_LINE = re.compile(r"([A-Z]+) ([!-~]+) HTTP/1\.[01]")
_HEADER = re.compile(r"([-!#$%&'*+.^_`|~0-9A-Za-z]+):([\t -~\x80-\xff]*)")
_HOST_AND_PORT = re.compile(r"[^/\\?#@]+:[0-9]{1,5}")
_NOT_FORWARDED = frozenset(
    {
        "connection",
        "content-length",
        "host",
        "keep-alive",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "trailer",
        "upgrade",
    }
)


class BadRequest(ValueError):
    """The message names the cause, and holds nothing that the client sent."""


@dataclass(frozen=True)
class ProxyRequest:
    host: str
    port: int
    head: bytes | None  # What to send to the site. None asks for a tunnel.
    is_webhook: bool = False


def parse_request(head: bytes) -> ProxyRequest:
    """Parse a request up to and including its empty line."""
    if not head.endswith(b"\r\n\r\n"):
        raise BadRequest("The request is incomplete.")
    first, *lines = head[:-4].decode("latin-1").split("\r\n")
    if not (match := _REQUEST_LINE.fullmatch(first)):
        raise BadRequest("The request line is malformed.")
    method, address = match.groups()
    headers = [_parse_header(line) for line in lines]
    if method == "CONNECT":
        return _tunnel(address, is_webhook=WEBHOOK_HEADER in dict(headers))
    if method not in ("GET", "HEAD"):
        raise BadRequest("Only CONNECT, GET and HEAD are served.")
    return _plain(method, address, headers)


def _tunnel(address: str, *, is_webhook: bool) -> ProxyRequest:
    if not _HOST_AND_PORT.fullmatch(address):
        raise BadRequest("CONNECT needs a host and a port.")
    target = _target(f"https://{address}")
    return ProxyRequest(target.host, target.port, None, is_webhook)


def _plain(method: str, address: str, headers: list[tuple[str, str]]) -> ProxyRequest:
    if not address.lower().startswith("http://"):
        raise BadRequest("A whole http:// URL is needed. For https, use CONNECT.")
    target = _target(address)
    lines = [
        f"{method} {target.path} HTTP/1.1",
        f"Host: {target.authority}",  # Never the client's, which might name another site.
        *_forwarded(headers),
        "Connection: close",
    ]
    return ProxyRequest(target.host, target.port, "\r\n".join([*lines, "", ""]).encode("latin-1"))


def _forwarded(headers: list[tuple[str, str]]) -> list[str]:
    dropped = set(_NOT_FORWARDED)
    for name, value in ((name.lower(), value.lower()) for name, value in headers):
        if name == "transfer-encoding" or (name == "content-length" and value != "0"):
            raise BadRequest("A request must not have a body.")
        if name == "connection":
            dropped.update(word.strip() for word in value.split(","))
    return [f"{name}: {value}" for name, value in headers if name.lower() not in dropped]


def _parse_header(line: str) -> tuple[str, str]:
    if not (match := _HEADER.fullmatch(line)):
        raise BadRequest("A header is malformed.")
    return match[1], match[2].strip(" \t")


def _target(address: str) -> RequestTarget:
    try:
        return RequestTarget.of(address)
    except InvalidURL as error:
        raise BadRequest(str(error)) from None
