import threading
import time
from pathlib import Path

import pytest

from tests.support.load import preview_at_once, settled_cards
from tests.support.sites import eventually, image, page, redirect
from tests.support.stack import Stack


@pytest.mark.parametrize("query", [{}, {"include": "raw"}], ids=["front", "django"])
def test_a_thousand_requests_for_one_link_cause_one_page_fetch_and_one_image_fetch(
    stack, make_site, query
):
    gate = threading.Event()
    routes = {"/story": page("Viral", "/cover.jpg") | {"gate": gate}, "/cover.jpg": image()}
    site = make_site(routes, tls=True)
    count = 300 if query else 1000
    urls = [site.url(f"/story?utm_source={n}#part{n}") for n in range(count)]

    answers = preview_at_once(stack, urls, then=gate.set, **query)

    seen = {(status, card["title"], card["image"]["width"]) for status, card in answers}
    assert seen == {(200, "Viral", 1200)}
    assert [request.path for request in site.requests] == ["/story", "/cover.jpg"]


def test_waiters_hold_no_thread_and_no_database_connection(full_stack, make_site):
    gate = threading.Event()
    site = make_site({"*": page() | {"gate": gate}})
    counted = {}

    def count():
        time.sleep(2)
        family = full_stack.parts["web0"].family()
        counted["threads"] = sum(len(list(Path(f"/proc/{pid}/task").iterdir())) for pid in family)
        counted["connections"] = full_stack.sql("SELECT count(*) FROM pg_stat_activity")[0][0]
        gate.set()

    answers = preview_at_once(full_stack, [site.url("/a")] * 400, then=count, include="raw")
    assert {status for status, _ in answers} == {200}
    assert counted["threads"] < 60
    assert counted["connections"] < 80


@pytest.mark.parametrize("behind_redirects", [False, True], ids=["direct", "redirected"])
def test_a_slow_site_gets_five_connections_and_delays_no_other(stack, make_site, behind_redirects):
    gate = threading.Event()
    slow = make_site({"*": page("Slow") | {"gate": gate, "delay": 0.02}}, tls=True)
    fast = make_site({"*": page("Fast")})
    shorteners = [make_site({"*": lambda r: redirect(slow.url(r.path))}) for _ in range(4)]
    entrances = shorteners if behind_redirects else [slow]
    urls = [entrances[n % len(entrances)].url(f"/{n}") for n in range(200)]
    meanwhile = {}

    def ask_the_fast_site():
        eventually(lambda: slow.busy == 5)
        meanwhile["title"] = stack.card(fast.url())["title"]
        meanwhile["waiting"] = len(slow.requests) < 200
        gate.set()

    preview_at_once(stack, urls, then=ask_the_fast_site, wait=0)
    cards = settled_cards(stack, urls)

    assert meanwhile == {"title": "Fast", "waiting": True}
    assert slow.peak_busy == 5
    assert sorted(request.path for request in slow.requests) == sorted(f"/{n}" for n in range(200))
    # On a busy machine the first few may have met their deadline at the gate.
    assert [card["title"] for card in cards].count("Slow") >= 190


@pytest.mark.parametrize("size", ["embedded", "full"])
def test_a_backlog_that_outlasts_the_lease_fetches_each_link_once(size, make_site):
    site = make_site({"*": page("Queued") | {"delay": 1}})
    urls = [site.url(f"/{n}") for n in range(50)]  # Ten seconds' worth, with leases of six.
    with Stack(size, env={"LINKCARD_SLOT_SECONDS": "9"}) as stack:
        stack.card(make_site({"*": page()}).url())  # Warms the workers.
        cards = settled_cards(stack, urls)
    assert {card["title"] for card in cards} == {"Queued"}
    assert len(site.requests) == 50


@pytest.mark.parametrize(("size", "victim"), [("embedded", "web0"), ("full", "fetch0")])
def test_a_worker_killed_in_mid_fetch_loses_no_link_and_no_slot(size, victim, make_site):
    gate = threading.Event()
    site = make_site({"*": page("Survivor") | {"gate": gate}})
    urls = [site.url(f"/{n}") for n in range(7)]
    with Stack(size, env={"LINKCARD_SLOT_SECONDS": "9"}) as stack:
        preview_at_once(stack, urls, wait=0)
        assert eventually(lambda: site.busy == 5)
        stack.parts[victim].kill()
        gate.set()
        stack.parts[victim].start()

        ready = "SELECT count(*) FROM previews_card WHERE status = 'ready'"
        assert eventually(lambda: stack.sql(ready) == [(7,)], 60), stack.logs()

        gate.clear()
        preview_at_once(stack, [site.url(f"/later/{n}") for n in range(7)], wait=0)
        assert eventually(lambda: site.busy == 5)
