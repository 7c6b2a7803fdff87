"""The process behind `sites.SlowSite`. Its arguments are a port and a delay in seconds."""

import asyncio
import json
import re
import sys
from contextlib import closing, suppress

import uvloop

from benchmarks.compare import articles

HTML = "text/html; charset=utf-8"


class Site:
    def __init__(self, delay):
        self._delay = delay
        self._photo, self._icon = articles.photo(), articles.icon()
        self._requests = self._waiting = self._most_at_once = 0

    async def serve(self, port):
        server = await asyncio.start_server(self._converse, "0.0.0.0", port, backlog=4096)
        await server.serve_forever()

    async def _converse(self, reader, writer):
        with closing(writer), suppress(OSError, EOFError):
            while not writer.is_closing():
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                method, path, _ = head.split(" ", 2)
                host = re.search(r"(?im)^host: *(\S+)", head)[1]
                takes_gzip = re.search(r"(?im)^accept-encoding:.*gzip", head)
                content_type, body = await self._answer(host, path, takes_gzip)
                fields = f"Content-Type: {content_type}\r\nContent-Length: {len(body)}"
                start = f"HTTP/1.1 200 OK\r\n{fields}\r\n\r\n".encode()
                if not writer.is_closing():
                    writer.write(start if method == "HEAD" else start + body)

    async def _answer(self, host, path, takes_gzip):
        if path == "/counts":
            return "application/json", self._take_counts()
        if path == "/favicon.ico":
            return "image/x-icon", self._icon
        await self._wait()
        _, kind, name = path.split("/")
        if kind == "photos":
            return "image/jpeg", self._photo
        page = articles.template(has_photo=kind == "illustrated")
        page = page.replace(articles.NAME, name).replace(articles.ORIGIN, f"http://{host}")
        if takes_gzip:
            return f"{HTML}\r\nContent-Encoding: gzip", articles.compressed(page)
        return HTML, page.encode()

    async def _wait(self):
        self._requests += 1
        self._waiting += 1
        self._most_at_once = max(self._most_at_once, self._waiting)
        await asyncio.sleep(self._delay)
        self._waiting -= 1

    def _take_counts(self):
        counts = {"requests": self._requests, "most_at_once": self._most_at_once}
        self._requests = self._most_at_once = 0
        return json.dumps(counts).encode()


if __name__ == "__main__":
    uvloop.run(Site(float(sys.argv[2])).serve(int(sys.argv[1])))
