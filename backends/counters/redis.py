"""Rate limits and hit counts in Redis. Limits fall back to in-process ones during an outage."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from backends import redis_clients
from backends.counters import DEMAND_SECONDS, MAX_DEMAND_KEYS, Limit
from backends.counters.memory import MemoryCounters
from backends.outages import Breaker, Unavailable

TIMEOUT_SECONDS = 1

# Each key is a sorted set of uses, scored by expiry time.
TAKE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local wait = 0
for i, key in ipairs(KEYS) do
    redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
    if redis.call('ZCARD', key) >= tonumber(ARGV[2 * i]) then
        -- After the clock has stepped back, no use may count for longer than its window.
        local latest = now + ARGV[2 * i + 1]
        for _, use in ipairs(redis.call('ZRANGEBYSCORE', key, latest + 1, '+inf')) do
            redis.call('ZADD', key, latest, use)
        end
        wait = math.max(wait, redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')[2] - now)
    end
end
if wait > 0 then return wait end
for i, key in ipairs(KEYS) do
    redis.call('ZADD', key, now + ARGV[2 * i + 1], ARGV[1])
    redis.call('PEXPIRE', key, ARGV[2 * i + 1])
end
return 0
"""

POP_DEMAND = """
local wanted = redis.call('ZREVRANGEBYSCORE', KEYS[1], '+inf', ARGV[1], 'LIMIT', 0, ARGV[2])
for _, key in ipairs(wanted) do redis.call('ZREM', KEYS[1], key) end
if redis.call('TTL', KEYS[1]) == -1 then redis.call('EXPIRE', KEYS[1], ARGV[3]) end
return wanted
"""


class RedisCounters:
    def __init__(self, url: str) -> None:
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._take = self._redis.register_script(TAKE)
        self._pop_demand = self._redis.register_script(POP_DEMAND)
        self._breaker = Breaker("counter store", self._redis.ping, redis_clients.ERRORS)
        self._fallback = MemoryCounters()

    def take(self, limits: Sequence[Limit], use: str) -> float:
        arguments = [
            value for limit in limits for value in (limit.times, int(limit.seconds * 1000))
        ]
        with suppress(Unavailable), self._breaker.guard():
            return float(self._take([_key(limit) for limit in limits], [use, *arguments])) / 1000
        return self._fallback.take(limits, use)

    def give_back(self, limits: Sequence[Limit], use: str) -> None:
        self._fallback.give_back(limits, use)
        with suppress(Unavailable), self._breaker.guard():
            for limit in limits:
                self._redis.zrem(_key(limit), use)

    def add_demand(self, counts: Mapping[str, int]) -> None:
        with suppress(Unavailable), self._breaker.guard():
            pipeline = self._redis.pipeline(transaction=False)
            for key, count in counts.items():
                pipeline.zincrby("demand", count, key)
            pipeline.zremrangebyrank("demand", 0, -MAX_DEMAND_KEYS - 1)
            pipeline.execute()

    def pop_demand(self, *, at_least: int, most: int) -> list[str]:
        with suppress(Unavailable), self._breaker.guard():
            wanted = self._pop_demand(["demand"], [at_least, most, DEMAND_SECONDS])
            return [key.decode() for key in wanted]
        return []


def _key(limit: Limit) -> str:
    return f"limit:{limit.name}"
