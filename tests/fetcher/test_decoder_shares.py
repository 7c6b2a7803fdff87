"""Who gets the next decoder. A borrowed child starts no process until it is called."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from backends import shares
from fetcher.failures import Failure, FetchError
from fetcher.sandbox.pool import Pool
from tests.support.sites import eventually


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("fetcher.sandbox.pool.MAX_WAIT_SECONDS", 0)


@contextmanager
def borrowed(pool, domain, account, pixels):
    with shares.on_behalf_of(shares.Claimant(account)), pool.borrow(domain, pixels):
        yield


def order_of(pool, holder, claims):
    """Queue the claims behind `holder`, end that, and return the order in which they are served."""
    order, lock = [], threading.Lock()

    def borrow(claim):
        with borrowed(pool, *claim), lock:
            order.append(claim)

    with ThreadPoolExecutor(len(claims)) as threads, borrowed(pool, *holder):
        for number, claim in enumerate(claims, start=1):
            threads.submit(borrow, claim)
            assert eventually(lambda: len(pool._waiting) == number)  # noqa: B023
    return order


@pytest.mark.parametrize("size", [2, 3, 8])
def test_pictures_leave_a_decoder_for_text_and_wait_only_so_long(impatient, size):
    pool = Pool(size)
    with ExitStack() as held:
        for number in range(size - 1):
            held.enter_context(pool.borrow(f"{number}.test", pixels=True))
        with pytest.raises(FetchError) as caught:
            held.enter_context(pool.borrow("another.test", pixels=True))
        assert caught.value.failure == Failure.BUSY
        assert held.enter_context(pool.borrow("text.test"))


def test_another_accounts_picture_passes_a_flood_from_many_sites():
    flood = [(f"{number}.test", "flood", True) for number in range(5)]
    quiet = ("quiet.test", "quiet", True)
    assert order_of(Pool(2), flood[0], [*flood[1:], quiet]) == [quiet, *flood[1:]]


def test_a_site_that_has_just_used_a_decoder_lets_the_accounts_other_sites_pass():
    heavy, light = ("heavy.test", "a", True), ("light.test", "a", True)
    assert order_of(Pool(2), heavy, [heavy, heavy, light]) == [light, heavy, heavy]


def test_a_sites_text_passes_its_own_pictures():
    picture, text = ("one.test", "a", True), ("one.test", "a", False)
    assert order_of(Pool(2), picture, [picture, picture, text]) == [text, picture, picture]
