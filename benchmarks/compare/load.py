"""Load generators that check every response. A question is a request target and its check."""

import asyncio
import itertools
import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import uvloop

from benchmarks.compare.client import Connections, Response

PENDING = 202
MOST_TRIES = 4


class Question(NamedTuple):
    target: str
    is_right: Callable[[Response], bool]
    json: str = ""


class Outcome(NamedTuple):
    operations: int
    errors: int
    seconds: float
    p50_ms: float
    p95_ms: float
    p99_ms: float

    @classmethod
    def of(cls, latencies, errors, seconds):
        ranked = sorted(latencies)
        marks = (ranked[math.ceil(len(ranked) * share) - 1] * 1000 for share in (0.5, 0.95, 0.99))
        return cls(len(ranked), errors, seconds, *marks)

    @property
    def rate(self):
        return self.operations / self.seconds

    def checked(self):
        """Fail on any error. For loads whose errors are not reported in a figure."""
        if self.errors:
            raise RuntimeError(f"{self.errors} of {self.operations} answers were wrong.")
        return self


def closed(endpoint, questions, *, at_once, seconds=math.inf):
    """A closed loop: `at_once` clients, each sending again as soon as it has a response."""
    questions = iter(questions)

    async def keep_asking(asker):
        while time.perf_counter() - asker.started < seconds and (asked := next(questions, None)):
            await asker.ask(asked, time.perf_counter())

    async def run():
        with closing(_Asker(Connections(endpoint))) as asker:
            await asyncio.gather(*(keep_asking(asker) for _ in range(at_once)))
        return asker.outcome()

    return uvloop.run(run())


async def paced(endpoint, questions, *, rate, count):
    """An open loop: latency counts from when a request was due, however late it went out."""
    with closing(_Asker(Connections(endpoint))) as asker:
        async with asyncio.TaskGroup() as group:
            for number, question in enumerate(itertools.islice(questions, count)):
                due = asker.started + number / rate
                while (early := due - time.perf_counter()) > 0:
                    await asyncio.sleep(max(early, 0.001))  # The loop's timers are no finer.
                group.create_task(asker.ask(question, due))
    return asker.outcome()


def together(*paced_loads):
    async def run():
        return await asyncio.gather(*paced_loads)

    return uvloop.run(run())


@dataclass
class _Asker:
    connections: Connections
    started: float = field(default_factory=time.perf_counter)
    latencies: list[float] = field(default_factory=list)
    errors: int = 0

    async def ask(self, question, due):
        try:
            response = await self._final_response(question)
            failure = None if question.is_right(response) else (response.status, response.body)
        except (OSError, EOFError, ValueError, LookupError) as error:
            failure = error
        self.latencies.append(time.perf_counter() - due)
        if failure and not self.errors:
            print(f"  First wrong answer, to {question.target}: {failure!r:.500}")
        self.errors += bool(failure)

    async def _final_response(self, question):
        """Poll for a card that is still pending, as any client would."""
        for _ in range(MOST_TRIES):
            response = await self.connections.ask(question.target, question.json)
            if response.status != PENDING:
                break
        return response

    def close(self):
        self.connections.close()

    def outcome(self):
        return Outcome.of(self.latencies, self.errors, time.perf_counter() - self.started)
