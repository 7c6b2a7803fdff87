import pytest
from django.test import Client

from moderation.accounts import login_throttle
from tests.support.staff import PASSWORD, make_supporter


@pytest.fixture(autouse=True)
def _supporter(db):
    make_supporter("ada")


def attempt(password="wrong", *, name="ada", address="192.0.2.1", client=None, forwarded=""):
    form, headers = {"username": name, "password": password}, {"X-Forwarded-For": forwarded}
    response = (client or Client()).post(
        "/admin/login/", form, REMOTE_ADDR=address, headers=headers
    )
    assert (response.status_code == 429) == ("Retry-After" in response)
    return response.status_code


def test_five_failures_stop_even_the_right_password_but_only_from_there():
    assert [attempt(name=" ａda", forwarded=f"10.0.0.{n}") for n in range(6)] == [200] * 5 + [429]
    assert attempt(PASSWORD) == 429
    assert attempt(PASSWORD, address="192.0.2.2") == 302


def test_successes_are_not_counted():
    assert {attempt(PASSWORD) for _ in range(7)} == {302}


def test_one_address_cannot_try_many_names():
    assert [attempt(name=f"n{n}") for n in range(31)][-2:] == [200, 429]


def test_guessing_from_many_addresses_ends_and_locks_no_known_browser_out():
    own, other = Client(), Client()
    make_supporter("eve")
    attempt(PASSWORD, client=own), attempt(PASSWORD, name="eve", client=other)
    assert [attempt(address=f"192.0.2.{n}") for n in range(21)][-2:] == [200, 429]
    assert attempt(PASSWORD, client=other) == 429
    assert attempt(PASSWORD, client=own) == 302


@pytest.mark.parametrize(
    ("hops", "forwarded", "client"),
    [
        (0, "192.0.2.9", "127.0.0.1"),
        (1, "made up, 192.0.2.9:4711", "192.0.2.9"),
        (2, "made up, 192.0.2.9, 10.0.0.1", "192.0.2.9"),
        (1, "", "127.0.0.1"),
        (1, "[2001:db8::7]:443", "2001:db8::/64"),
        (1, "::ffff:192.0.2.9", "192.0.2.9"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, hops, forwarded, client):
    settings.LINKCARD_PROXY_HOPS = hops
    assert (
        login_throttle.client_network(rf.get("/", headers={"X-Forwarded-For": forwarded})) == client
    )
