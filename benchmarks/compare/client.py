"""A lean HTTP/1.1 client for loopback, which costs far less than any server that it measures."""

import asyncio
import re
from typing import NamedTuple

import uvloop

TIMEOUT_SECONDS = 60
IDLE_SECONDS = 2  # Well before any of the servers closes an idle connection.
_LENGTH = re.compile(rb"(?i)\r\ncontent-length: *(\d+)")


class Endpoint(NamedTuple):
    port: int
    headers: tuple[str, ...] = ()


class Response(NamedTuple):
    status: int
    head: bytes
    body: bytes


class Connections:
    """Opens another whenever all are busy, so that no request waits for an earlier one."""

    def __init__(self, endpoint):
        self._endpoint = endpoint
        self._idle = []

    async def ask(self, target, json=""):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            reader, writer = await self._take()
            try:
                writer.write(request(self._endpoint, target, json))
                response = await _read_response(reader)
            except BaseException:
                writer.close()
                raise
        self._idle.append((reader, writer, asyncio.get_running_loop().time()))
        return response

    def close(self):
        while self._idle:
            self._idle.pop()[1].close()

    async def _take(self):
        while self._idle:
            reader, writer, since = self._idle.pop()
            if asyncio.get_running_loop().time() - since < IDLE_SECONDS and not reader.at_eof():
                return reader, writer
            writer.close()
        return await asyncio.open_connection("127.0.0.1", self._endpoint.port)


def request(endpoint, target, json=""):
    """A GET, or a POST of this ASCII JSON."""
    lines = [f"{'POST' if json else 'GET'} {target} HTTP/1.1", f"Host: 127.0.0.1:{endpoint.port}"]
    if json:
        lines += ["Content-Type: application/json", f"Content-Length: {len(json)}"]
    return "\r\n".join([*lines, *endpoint.headers, "", json]).encode()


def is_whole(data):
    """Whether these bytes hold all of a response."""
    head, end, body = data.partition(b"\r\n\r\n")
    length = _LENGTH.search(head)
    return bool(end) and (len(body) >= int(length[1]) if length else body.endswith(b"0\r\n\r\n"))


def parsed(data):
    """A whole response, whose body is not chunked or is not needed."""
    head, end, body = data.partition(b"\r\n\r\n")
    return Response(int(head[9:12]), head + end, body)


def get(endpoint, target):
    async def once():
        connections = Connections(endpoint)
        response = await connections.ask(target)
        connections.close()
        return response

    return uvloop.run(once())


async def _read_response(reader):
    head = await reader.readuntil(b"\r\n\r\n")
    if length := _LENGTH.search(head):
        body = await reader.readexactly(int(length[1]))
    else:
        body = b""
        while size := int(await reader.readuntil(b"\r\n"), 16):
            body += (await reader.readexactly(size + 2))[:-2]
        await reader.readexactly(2)
    return Response(int(head[9:12]), head, body)
