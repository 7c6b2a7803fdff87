"""An open-loop load on the redirect: latency counts from when a request was due to be sent."""

import asyncio
import json
import math
import re
import time
from collections import Counter, deque
from dataclasses import dataclass, field

import uvloop

from tests.shortlinks.support import BROWSER, LINKS, TARGET

MOST_CONNECTIONS = 400
PATIENCE_SECONDS = 30
CREATE = None  # In place of a code: make a link instead of opening one.

VISIT = (
    "GET /s/%s HTTP/1.1\r\nHost: x\r\nReferer: https://news.example/\r\nCF-IPCountry: NO\r\n"
    f"User-Agent: {BROWSER}\r\n\r\n"
)
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


def target_of(code):
    return f"{TARGET}/{code}"


@dataclass
class Outcome:
    visits: int  # That were to be made, so that an unanswered one is not served.
    served: Counter = field(default_factory=Counter)  # Right redirects, by code.
    created: list = field(default_factory=list)
    latencies: list = field(default_factory=list)
    seconds: float = 0

    @property
    def share_served(self):
        return self.served.total() / self.visits

    def percentile_ms(self, share):
        return sorted(self.latencies)[math.ceil(len(self.latencies) * share) - 1] * 1000


def send(ports, codes, *, rate, key="", connections=MOST_CONNECTIONS):
    """Visits each of `codes`, whose link must lead to `target_of` it."""
    return uvloop.run(_Load(codes, rate, key).run(ports, connections))


class _Load:
    def __init__(self, codes, rate, key):
        self._codes, self._rate = codes, rate
        self._sent = self._answered = 0
        self._idle = deque()
        self.outcome = Outcome(len(codes) - codes.count(CREATE))
        body = json.dumps({"url": TARGET})
        self._create = (
            f"POST {LINKS} HTTP/1.1\r\nHost: x\r\nX-API-Key: {key}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        )

    async def run(self, ports, count):
        loop = asyncio.get_running_loop()
        opened = [
            await loop.create_connection(lambda: _Client(self), "127.0.0.1", ports[n % len(ports)])
            for n in range(count)
        ]
        self._idle.extend(client for _, client in opened)
        self._started = time.perf_counter()
        deadline = self._due(len(self._codes)) + PATIENCE_SECONDS
        while self._answered < len(self._codes) and time.perf_counter() < deadline:
            self._send_due()
            await asyncio.sleep(0.001)
        self.outcome.seconds = time.perf_counter() - self._started
        for transport, _ in opened:
            transport.close()
        return self.outcome

    def note(self, client, number, response):
        code = self._codes[number]
        if code is CREATE:
            if response.startswith(b"HTTP/1.1 201"):
                self.outcome.created.append(json.loads(response.partition(b"\r\n\r\n")[2])["code"])
        else:
            self.outcome.latencies.append(time.perf_counter() - self._due(number))
            if response.startswith(b"HTTP/1.1 302") and f"{target_of(code)}\r".encode() in response:
                self.outcome.served[code] += 1
        self._answered += 1
        self._idle.append(client)

    def _due(self, number):
        return self._started + number / self._rate

    def _send_due(self):
        due = min(len(self._codes), (time.perf_counter() - self._started) * self._rate)
        while self._sent < due and self._idle:
            code = self._codes[self._sent]
            self._idle.popleft().ask(self._sent, self._create if code is CREATE else VISIT % code)
            self._sent += 1


class _Client(asyncio.Protocol):
    def __init__(self, load):
        self._load = load

    def connection_made(self, transport):
        self._transport = transport

    def ask(self, number, request):
        self._number, self._response = number, b""
        self._transport.write(request.encode())

    def data_received(self, data):
        self._response += data
        head, end, body = self._response.partition(b"\r\n\r\n")
        length = _LENGTH.search(head)
        if end and (len(body) >= int(length[1]) if length else body.endswith(b"0\r\n\r\n")):
            self._load.note(self, self._number, self._response)
