import asyncio

import pytest

from backends.batched_reads import BatchedReads
from backends.outages import Unavailable


class Table:
    """Has every key but "x", fails on "!", and records the batches that it is asked for."""

    def __init__(self):
        self.batches = []

    async def read(self, keys):
        self.batches.append("".join(keys))
        await asyncio.sleep(0)
        if "!" in keys:
            raise Unavailable("The table is down.")
        return {key: key.upper() for key in keys if key != "x"}


@pytest.mark.parametrize(("batch_size", "batches"), [(None, ["abxc"]), (3, ["abx", "c"])])
def test_concurrent_callers_share_batches_in_which_each_key_is_read_once(batch_size, batches):
    table = Table()
    reads = BatchedReads(table.read, batch_size=batch_size)

    async def ask():
        return await asyncio.gather(*map(reads.get, "abxac"))

    for _ in range(2):  # Each run has a new event loop.
        assert asyncio.run(ask()) == ["A", "B", None, "A", "C"]
    assert table.batches == batches * 2


def test_a_caller_joins_the_read_of_its_key_that_is_under_way():
    table = Table()
    reads = BatchedReads(table.read)

    async def ask():
        first = reads.get("a")
        await asyncio.sleep(0)
        assert table.batches == ["a"]
        return await asyncio.gather(first, reads.get("a"), reads.get("b"))

    assert asyncio.run(ask()) == ["A", "A", "B"]
    assert table.batches == ["a", "b"]


def test_an_error_fails_only_its_batch_and_a_cancelled_caller_affects_nobody():
    reads = BatchedReads(Table().read, batch_size=2)

    async def ask():
        for key in "!ab":
            reads.get(key).cancel()
        return await asyncio.gather(*map(reads.get, "!ab"), return_exceptions=True)

    *failed, found = asyncio.run(ask())
    assert [type(error) for error in failed] == [Unavailable, Unavailable]
    assert found == "B"


def test_callers_are_refused_while_too_many_keys_wait():
    reads = BatchedReads(Table().read, max_waiting=2)

    async def ask():
        waiting = [reads.get("a"), reads.get("b")]
        with pytest.raises(Unavailable, match="overloaded"):
            reads.get("c")
        return [*await asyncio.gather(*waiting), await reads.get("c")]

    assert asyncio.run(ask()) == ["A", "B", "C"]
