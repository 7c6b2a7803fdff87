import os
import re
import signal
import threading
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from tests.support.processes import ROOT, free_port
from tests.support.sites import eventually, image, page

pytestmark = pytest.mark.xdist_group("watched")


def test_every_request_is_counted_whichever_web_worker_answers(watched, site):
    def answered(name, **labels):
        return watched.total("web0", name, route="preview", **labels)

    site.routes["/"] = page()
    watched.card(site.url())
    assert eventually(lambda: answered("linkcard_requests_total", outcome="miss", status="200"))
    before = answered("linkcard_requests_total", outcome="hit")
    for _ in range(40):  # Each on a connection of its own, so both workers get some.
        watched.card(site.url())
    assert eventually(lambda: answered("linkcard_requests_total", outcome="hit") == before + 40)
    hits = "linkcard_request_seconds_count"
    assert eventually(lambda: answered(hits, outcome="hit") == before + 40)
    assert answered("linkcard_request_seconds_sum", outcome="hit") > 0
    buckets = "linkcard_request_seconds_bucket"
    counts = [answered(buckets, outcome="hit", le=le) for le in ("0.001", "1.0", "10.0", "+Inf")]
    assert counts == sorted(counts)
    assert counts[-2:] == [before + 40] * 2


def test_fetches_are_counted_by_reason_and_by_each_process_on_their_way(watched, site):
    counters = [
        ("store", "linkcard_fetches_total", {"chain": "page", "reason": "ok"}),
        ("store", "linkcard_fetches_total", {"chain": "page", "reason": "http_error"}),
        ("store", "linkcard_fetches_total", {"chain": "image", "reason": "ok"}),
        ("fetch0", "linkcard_tasks_total", {"task": "fetch_page", "state": "success"}),
        ("proxy", "linkcard_proxy_connections_total", {"outcome": "relayed"}),
    ]

    def totals():
        return [watched.total(part, name, **labels) for part, name, labels in counters]

    before = totals()
    site.routes |= {"/": page(image="/a.jpg"), "/a.jpg": image(400, 300)}
    watched.card(site.url())
    watched.card(site.url("/missing"))
    assert eventually(lambda: all(new > old for new, old in zip(totals(), before, strict=True)))


def test_a_backlog_shows_its_depth_and_age(watched, site):
    gate = threading.Event()
    site.routes["*"] = page() | {"gate": gate}
    watched.post("/api/v1/previews", {"urls": [site.url(f"/{n}") for n in range(8)], "wait": 0})
    assert watched.total("store", "linkcard_queue_waiting") == 3
    assert watched.total("web0", "linkcard_queue_running") >= 5
    assert watched.total("web0", "linkcard_queue_oldest_seconds") > 0
    gate.set()
    assert eventually(lambda: not watched.total("web0", "linkcard_queue_waiting"), 30)


def test_every_part_is_seen_at_work(watched):
    for part in ("database", "cache", "broker", "fetch", "store", "beat"):
        assert eventually(lambda: watched.total("web0", "linkcard_part_up", part=part))  # noqa: B023
    for process in ("web0", "fetch0", "store", "beat", "proxy"):
        assert watched.ask_side_port(process, "/healthz").status_code == 200


def test_metrics_are_not_on_the_public_port(watched):
    assert watched.get("/metrics").status_code == 404


def test_every_metric_in_the_alerts_and_the_docs_exists(watched, site):
    watched.card(site.url())
    groups = yaml.safe_load((ROOT / "deploy/alerts.yml").read_text())["groups"]
    texts = [rule["expr"] for group in groups for rule in group["rules"]]
    texts.append((ROOT / "docs/monitoring.md").read_text())
    named = set(re.findall(r"linkcard_\w+", " ".join(texts)))

    def unknown():
        families = [
            each for part in ("web0", "store", "fetch0", "proxy") for each in watched.families(part)
        ]
        known = {sample.name for family in families for sample in family.samples}
        known |= {family.name + "_total" * (family.type == "counter") for family in families}
        return named - known

    assert len(named) > 8
    assert eventually(lambda: not unknown()), unknown()


def test_counts_outlive_the_web_workers(watched):
    def counted():
        return watched.total("web0", "linkcard_requests_total", status="404")

    watched.get("/nothing")
    before = eventually(counted)
    pid = watched.parts["web0"].pid
    for worker in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        os.kill(int(worker), signal.SIGKILL)
    watched.parts["web0"].wait_until_ready()
    assert eventually(lambda: counted() >= before > 0, 30)


def test_a_worker_that_has_lost_the_broker_is_unhealthy(watched):
    name = "cut-off"
    env = {"CELERY_BROKER_URL": f"redis://:hunter2@127.0.0.1:{free_port()}"}
    with closing(watched.add_worker(name, "fetch", env=env)) as worker:
        assert eventually(lambda: "Cannot connect" in worker.log, 60)
        assert watched.ask_side_port(name, "/healthz").status_code == 503
        assert worker.stop() == 0
    assert watched.lines(name)
    assert "hunter2" not in worker.log
