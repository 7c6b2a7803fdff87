"""Publishes changes to waiting processes. Messages can be lost, so waiters also poll."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from backends import redis_clients
from backends.outages import PROBE_SECONDS, Breaker, Unavailable

Listener = Callable[[str, bytes], None]
Unsubscribe = Callable[[], None]

CHANNEL = "wakeups"
TIMEOUT_SECONDS = 0.5

PUBLISH_ALL = "for i = 2, #ARGV do redis.call('PUBLISH', ARGV[1], ARGV[i]) end"


class Wakeups(Protocol):
    def publish(self, topic: str, news: bytes = b"") -> None:
        """Wake the topic's waiters. `news` carries the new value, which saves them a query."""

    def publish_all(self, messages: Sequence[tuple[str, bytes]]) -> None:
        """`publish` for each pair of a topic and its news, in one round trip."""

    def subscribe(self, listener: Listener) -> Unsubscribe:
        """Call `listener`, on any thread, for every message published after this call."""


class MemoryWakeups:
    def __init__(self) -> None:
        self._listeners: list[Listener] = []

    def publish(self, topic: str, news: bytes = b"") -> None:
        for listener in self._listeners.copy():
            listener(topic, news)

    def publish_all(self, messages: Sequence[tuple[str, bytes]]) -> None:
        for topic, news in messages:
            self.publish(topic, news)

    def subscribe(self, listener: Listener) -> Unsubscribe:
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)


class RedisWakeups:
    def __init__(self, url: str) -> None:
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._publish_all = self._redis.register_script(PUBLISH_ALL)
        self._breaker = Breaker("wake-up channel", self._redis.ping, redis_clients.ERRORS)

    def publish(self, topic: str, news: bytes = b"") -> None:
        self.publish_all([(topic, news)])

    def publish_all(self, messages: Sequence[tuple[str, bytes]]) -> None:
        encoded = [b"%b %b" % (topic.encode(), news) for topic, news in messages]
        with suppress(Unavailable), self._breaker.guard():
            self._publish_all(args=[CHANNEL, *encoded])

    def subscribe(self, listener: Listener) -> Unsubscribe:
        stopped = threading.Event()

        def keep_listening() -> None:
            while not stopped.is_set():
                with suppress(*redis_clients.ERRORS):
                    self._listen(listener, stopped)
                stopped.wait(PROBE_SECONDS)

        threading.Thread(target=keep_listening, name="wakeups", daemon=True).start()
        return stopped.set

    def _listen(self, listener: Listener, stopped: threading.Event) -> None:
        with self._redis.pubsub() as channel:
            channel.subscribe(CHANNEL)
            while not stopped.is_set():
                message = channel.get_message(timeout=5)
                if message is None:
                    channel.ping()  # Only a write detects a dead connection.
                elif message["type"] == "message" and not stopped.is_set():
                    topic, _, news = message["data"].partition(b" ")
                    listener(topic.decode(errors="replace"), news)
