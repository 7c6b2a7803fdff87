"""Slow queries on PostgreSQL, made slow by a lock that the test holds."""

import socket
from contextlib import ExitStack

import psycopg
import pytest

from tests.support.sites import eventually

BLOCKED = """SELECT COUNT(*) FROM pg_stat_activity
WHERE wait_event_type = 'Lock' AND query LIKE 'SELECT%%shortlinks_tally%%'"""


@pytest.fixture
def slow_path(full_stack, site):
    code = full_stack.post("/api/v1/links", {"url": site.url()}).json()["code"]
    with psycopg.connect(full_stack.env["DATABASE_URL"]) as holder:
        holder.execute("LOCK shortlinks_tally")
        yield f"/api/v1/links/{code}/stats"


def test_a_query_has_a_time_limit(full_stack, slow_path):
    response = full_stack.get(slow_path)
    assert (response.status_code, response.json()["code"]) == (503, "query_timeout")


def test_abandoned_requests_hold_up_nobody_and_are_dropped(full_stack, slow_path):
    request = f"GET {slow_path} HTTP/1.1\r\nHost: x\r\nX-API-Key: {full_stack.key}\r\n\r\n"
    with ExitStack() as clients:
        for _ in range(300):  # Served to their limits, they would outlast every wait below.
            address = ("127.0.0.1", full_stack.ports[0])
            clients.enter_context(socket.create_connection(address)).sendall(request.encode())
        assert eventually(lambda: full_stack.sql(BLOCKED) == [(12,)], 30)
        assert full_stack.get("/readyz").ok

    def is_idle():  # Twice, because one look could fall between two queries.
        return all(full_stack.get("/readyz").ok and full_stack.sql(BLOCKED) == [(0,)] for _ in "12")

    assert eventually(is_idle, 30)
