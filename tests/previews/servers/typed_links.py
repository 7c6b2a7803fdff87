"""Links without a scheme, through the running service. Ports 80 and 443 need a sealed namespace."""

import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.proxies import our_proxy
from tests.support.sealed import is_sealed
from tests.support.sites import Listener, Site, page, redirect
from tests.support.stack import Stack

NAMES = ["plain", "secure", "forged", "hangs-up", "redirects"]
HOSTS = {f"{name}.test": f"127.8.70.{number}" for number, name in enumerate(NAMES, start=1)}


def falls_back_and_leaves_the_https_card_alone(stack, site):
    with ThreadPoolExecutor(4) as pool:
        cards = list(pool.map(stack.card, ["plain.test/a"] * 4))
    assert {(card["url"], card["title"]) for card in cards} == {
        ("http://plain.test/a", "Over http")
    }
    assert stack.card("https://plain.test/a")["reason"] == "connection"
    assert stack.card("plain.test/a") == stack.card("http://plain.test/a")
    assert site.hits("/a") == 1

    assert stack.card("https://plain.test/b")["reason"] == "connection"
    assert stack.card("plain.test:443/b")["reason"] == "connection"
    assert site.hits("/b") == 0
    assert 'href="http://plain.test/b#c"' in stack.card("plain.test/b#c", include="html")["html"]

    batch = {"urls": ["plain.test/d", "secure.test/d"], "wait": 15}
    results = stack.post("/api/v1/previews", json=batch).json()["results"]
    assert [each["card"]["title"] for each in results] == ["Over http", "Over https"]


def check(env):
    plain = {host: Site({"*": page("Over http")}, address=HOSTS[host], port=80) for host in HOSTS}
    for host, route, names in [
        ("secure.test", page("Over https"), ["secure.test"]),
        ("forged.test", page(), ["another.test"]),
        ("redirects.test", redirect("https://plain.test/"), ["redirects.test"]),
    ]:
        Site({"*": route}, address=HOSTS[host], port=443, tls=True, names=names)
    Listener(HOSTS["hangs-up.test"], 443)
    with Stack("embedded", env=env) as stack:
        falls_back_and_leaves_the_https_card_alone(stack, plain.pop("plain.test"))
        assert stack.card("secure.test") == stack.card("https://secure.test/")
        assert stack.card("forged.test")["reason"] == "tls"
        assert stack.card("hangs-up.test")["status"] == "plain"
        assert stack.card("redirects.test")["reason"] == "connection"
    assert [site.connections for site in plain.values()] == [0] * 4


if __name__ == "__main__":
    assert is_sealed()
    with our_proxy() as proxy:
        check({"LINKCARD_EGRESS_PROXY": proxy} if sys.argv[1] == "proxy" else {})
