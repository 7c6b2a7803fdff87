"""An open loop for rates at which an asyncio client would take most of a core from the service.

Requests are encoded beforehand and responses checked afterwards. In between, it wakes once a
millisecond, which adds up to that much to each latency. Latency counts from when a request was due.
"""

import math
import select
import socket
import time
from collections import deque
from contextlib import ExitStack

from benchmarks.compare import client, load

CONNECTIONS = 400
PATIENCE_SECONDS = 30


def send(endpoint, questions, rate):
    """The outcome, and each request's latency in seconds."""
    requests = [client.request(endpoint, each.target, each.json) for each in questions]
    with ExitStack() as opened:
        sockets = [
            opened.enter_context(socket.create_connection(("127.0.0.1", endpoint.port)))
            for _ in range(CONNECTIONS)
        ]
        poller = opened.enter_context(select.epoll())
        started = time.perf_counter()
        received, latencies = _exchange(sockets, poller, requests, rate)
        seconds = time.perf_counter() - started
    errors = sum(
        not question.is_right(client.parsed(data))
        for question, data in zip(questions, received, strict=True)
    )
    return load.Outcome.of(latencies, errors, seconds), latencies


def _exchange(sockets, poller, requests, rate):
    for connection in sockets:
        poller.register(connection, select.EPOLLIN)
    idle, busy = deque(sockets), {}
    received, latencies = [b""] * len(requests), [math.inf] * len(requests)
    sent, started = 0, time.perf_counter()
    while busy or sent < len(requests):
        time.sleep(0.001)
        ready = poller.poll(0)
        now = time.perf_counter() - started
        if now > len(requests) / rate + PATIENCE_SECONDS:
            raise TimeoutError("The service did not answer every request.")
        for descriptor, _ in ready:
            connection, number = busy[descriptor]
            received[number] += connection.recv(65536)
            if client.is_whole(received[number]):
                latencies[number] = now - number / rate
                idle.append(busy.pop(descriptor)[0])
        while idle and sent < min(len(requests), now * rate):
            connection = idle.popleft()
            connection.sendall(requests[sent])
            busy[connection.fileno()] = connection, sent
            sent += 1
    return received, latencies
