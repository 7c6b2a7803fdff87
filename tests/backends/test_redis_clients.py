import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from backends import redis_clients
from tests.support.processes import ROOT, Redis

IN_A_FORK = """
import os, sys
from backends import redis_clients

client = redis_clients.connect(sys.argv[1], 5)
before = client.client_id()
if child := os.fork():
    os.waitpid(child, 0)
print(client.client_id() == before)
"""


@pytest.fixture
def server():
    with Redis() as server:
        server.client().mset({"a": "first", "b": "second"})
        yield server


def test_commands_share_a_connection(server):
    client = redis_clients.connect(server.url, 5)
    assert client.client_id() == client.client_id()


def test_threads_each_get_their_own_reply(server):
    client = redis_clients.connect(server.url, 5)
    words = [b"%d" % number for number in range(500)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(client.echo, words)) == words
    assert len(client.client_list()) <= 10


def test_a_fork_leaves_its_parents_connection_alone(server):
    command = [sys.executable, "-c", IN_A_FORK, server.url]
    assert subprocess.check_output(command, cwd=ROOT, text=True).split() == ["False", "True"]


def test_errors_use_up_no_connections(server):
    client = redis_clients.connect(server.url, 5)
    client.connection_pool.max_connections = 1
    for _ in range(3):
        with pytest.raises(redis.ResponseError):
            client.incr("a")
    assert client.get("a") == b"first"


def test_a_connection_that_the_server_closed_is_replaced_without_an_error(server):
    client, reader = redis_clients.connect(server.url, 5), redis_clients.Reader(server.url)

    async def read_twice():
        for _ in range(2):
            assert client.get("a") == b"first"
            assert await reader.mget(["b", "x"]) == [b"second", None]
            assert server.client().client_kill_filter(_type="normal", skipme=True) >= 2

    asyncio.run(read_twice())


def test_a_late_reply_is_not_given_to_the_next_command(server):
    client = redis_clients.connect(server.url, 0.5)
    with pytest.raises(redis.TimeoutError):
        client.blpop(["list"], timeout=30)
    server.client().rpush("list", "late")
    assert client.get("b") == b"second"


def test_a_late_reply_is_not_given_to_the_next_read(server):
    reader = redis_clients.Reader(server.url)

    async def read_across_a_freeze():
        await reader.mget(["a"])
        server.freeze()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(reader.mget(["a"]), 0.1)
        server.thaw()
        return await reader.mget(["b"])

    assert asyncio.run(read_across_a_freeze()) == [b"second"]
