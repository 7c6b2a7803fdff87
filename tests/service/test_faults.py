"""Each part of the full size is killed, and frozen, under load, and then brought back."""

import os
import threading
import time
from contextlib import contextmanager

import pytest

from tests.support.load import preview_at_once
from tests.support.processes import free_port, is_listening
from tests.support.s3 import S3Server
from tests.support.sites import Site, eventually, image, page
from tests.support.stack import SECRETS, Stack
from tests.support.traffic import Traffic

pytestmark = pytest.mark.xdist_group("faults")

# Short, to keep the suite quick. FAULTS=long gives the default slots and outages that outlast them.
SLOT_SECONDS, OUTAGE_SECONDS = ("30", 45) if os.environ.get("FAULTS") == "long" else ("9", 1)

PARTS = ["cache", "broker", "postgres", "storage", "proxy", "fetch0", "store", "beat", "web1"]
UNFINISHED = (
    "SELECT count(*) FROM previews_card WHERE lease <> '' OR status = 'pending' AND url LIKE %s"
)


@pytest.fixture(scope="module")
def service():
    proxy_port = free_port()
    with S3Server() as storage:
        env = storage.env | {
            "LINKCARD_EGRESS_PROXY": f"http://127.0.0.1:{proxy_port}",
            "LINKCARD_SLOT_SECONDS": SLOT_SECONDS,
        }
        with Stack("full", webs=2, env=env) as stack:
            stack.parts["storage"] = storage
            env = {name: value for name, value in stack.env.items() if name not in SECRETS}
            arguments = ("egress_proxy", "--port", proxy_port)
            proxy = stack.add(
                "proxy", *arguments, env=env, is_ready=lambda: is_listening(proxy_port)
            )
            proxy.wait_until_ready()
            yield stack


@pytest.fixture
def site():
    def route(request):
        return (
            image(200, 100)
            if request.path.endswith(".jpg")
            else page("Title", f"{request.path}.jpg")
        )

    with Site({"*": route}) as site:
        yield site


@contextmanager
def outage(part, how):
    getattr(part, how)()
    try:
        yield
    finally:
        part.start() if how == "kill" else part.thaw()


def without_cache(stack, site):
    answers = preview_at_once(stack, [site.url("/viral")] * 100)
    assert {(status, bool(card["image"])) for status, card in answers} == {(200, True)}
    assert (site.hits("/viral"), site.hits("/viral.jpg")) == (1, 1)


def without_database(stack, site):
    refusal = stack.preview(site.url("/refused"))
    assert (refusal.status_code, refusal.json()["code"]) == (503, "unavailable")
    assert (stack.get("/healthz").status_code, stack.get("/readyz").status_code) == (200, 503)


def without_storage(stack, site):
    card = stack.card(site.url("/during"))
    assert (card["title"], card["image"]) == ("Title", None)


def without_proxy(stack, site):
    card = stack.card(site.url("/unfetched"))
    assert (card["status"], card["retryable"], site.hits("/unfetched")) == ("plain", True, 0)


def without_a_worker_or_broker(stack, site):
    assert stack.preview(site.url("/during"), wait=2).status_code == 202


def without_a_part_that_cards_do_not_need(stack, site):
    assert stack.card(site.url("/during"))["image"]


MEANWHILE = {
    "cache": without_cache,
    "postgres": without_database,
    "storage": without_storage,
    "proxy": without_proxy,
    "broker": without_a_worker_or_broker,
    "fetch0": without_a_worker_or_broker,
    "store": without_a_worker_or_broker,
    "beat": without_a_part_that_cards_do_not_need,
    "web1": without_a_part_that_cards_do_not_need,
}


@pytest.mark.parametrize("how", ["kill", "freeze"])
@pytest.mark.parametrize("name", PARTS)
def test_the_service_outlives_a_part(service, site, name, how):
    traffic = Traffic(service, site)
    service.preview(site.url("/begun"), base=service.bases[1], wait=0)
    with traffic.flowing():
        time.sleep(0.5)
        with outage(service.parts[name], how):
            MEANWHILE[name](service, site)
            time.sleep(OUTAGE_SECONDS)
        assert eventually(lambda: service.get("/readyz").ok, 30)

    assert_every_answer_was_sound(traffic, name)
    assert_everything_finishes(service, site)
    assert_nothing_was_lost(service, traffic)


def assert_every_answer_was_sound(traffic, name):
    outage_status = {503} if name == "postgres" else set()
    allowed = {
        "hit": {200},
        "click": {302},
        "miss": {200, 202} | outage_status,
        "image": {200} | ({503} if name == "storage" else set()),
        "shorten": {201} | outage_status,
        "takedown": {201} | outage_status,
    }
    unexpected = {kind: set(traffic.statuses(kind)) - allowed[kind] for kind in allowed}
    assert not any(unexpected.values()), f"{unexpected}\n{traffic.stack.logs()}"
    answers = [answer for kind in allowed for answer in traffic.answers[kind]]
    assert all("Retry-After" in a.headers for a in answers if a.status_code in (202, 503))


def assert_everything_finishes(stack, site):
    assert eventually(lambda: stack.sql(UNFINISHED, site.url("/%")) == [(0,)], 60), stack.logs()
    assert eventually(lambda: stack.card(site.url("/during"))["image"]), stack.logs()


def assert_nothing_was_lost(stack, traffic):
    for made in traffic.answers["shorten"]:
        assert not made.ok or stack.get(made.json()["short_url"], key="").status_code == 302
    taken_down = [made.taken_down for made in traffic.answers["takedown"] if made.ok]
    for base in stack.bases:
        assert eventually(lambda: stack.card(taken_down[-1], base=base)["status"] == "removed")  # noqa: B023
    assert {stack.card(url)["status"] for url in taken_down} == {"removed"}

    def counted():
        return stack.get(f"/api/v1/links/{traffic.link['code']}").json()["clicks"]

    clicks = traffic.clicks_before + len(traffic.answers["click"])
    assert eventually(lambda: counted() == clicks, 30), (counted(), clicks)


def test_a_block_list_holds_without_the_database(service, site, tmp_path):
    def visit(url, addresses):
        others = (service.get(address, key="").status_code for address in addresses)
        return [service.card(url)["status"], *others]

    def addresses_of(url):
        short_link = service.post("/api/v1/links", {"url": url}).json()["short_url"]
        return service.card(url)["image"]["url"], short_link

    bad, good = ((url, addresses_of(url)) for url in (site.url("/bad"), site.url("/good")))
    assert visit(*bad) == visit(*good) == ["ready", 200, 302]
    (listed := tmp_path / "list.txt").write_text(f"{bad[0]}\n")
    service.run("block_list", "add", "outage", listed)
    service.run("block_list", "sync")
    assert eventually(lambda: visit(*bad) == ["removed", 410, 410])

    with outage(service.parts["postgres"], "kill"):
        assert visit(*good) == ["ready", 200, 302]
        # Only the table could tell whether another card still shows that image.
        assert visit(*bad) == ["removed", 503, 410]
    assert eventually(lambda: service.get("/readyz").ok, 30)


@pytest.mark.parametrize("name", ["web0", "fetch0"])
def test_sigterm_lets_work_in_hand_finish(service, site, name):
    site.routes["/slow"] = page("Finished") | {"delay": 2}
    part, statuses = service.parts[name], []
    stopper = threading.Thread(
        target=lambda: eventually(lambda: site.busy) and statuses.append(part.stop())
    )
    stopper.start()
    card = service.card(site.url("/slow"))
    stopper.join()
    part.start()
    assert (card["title"], site.hits("/slow"), statuses) == ("Finished", 1, [0])
