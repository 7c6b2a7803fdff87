import threading

import pytest

from tests.support.sites import eventually, page

pytestmark = pytest.mark.xdist_group("watched")


def test_an_aged_worker_finishes_its_fetch_and_exits(watched, site):
    gate = threading.Event()
    site.routes["/"] = page("Finished") | {"gate": gate}
    watched.python(
        "from moderation.models import DomainRule\n"
        f"DomainRule.objects.create(domain='{site.address}', celery_queue='aged')\n"
        "import time; time.sleep(1.5)"  # Until every process has seen the rule.
    )
    watched.preview(site.url(), wait=0)
    worker = watched.add_worker("aged", "fetch", "--queues", "aged", "--recycle-seconds", "1")
    assert eventually(lambda: "reached its age" in worker.log, 60)
    assert eventually(lambda: site.requests)
    gate.set()

    assert watched.card(site.url())["title"] == "Finished"
    assert eventually(lambda: not worker.is_running, 30)
    assert worker.stop() == 0
    assert site.hits("/") == 1
    assert watched.lines("aged")[-1]["message"] == "The worker has stopped."


@pytest.mark.parametrize("name", ["store", "beat", "proxy", "web0"])
def test_a_process_that_is_told_to_stop_logs_only_json(watched, name):
    process = watched.parts[name]
    try:
        assert process.stop() == 0
        assert watched.lines(name)
        assert process.log.endswith("}\n")
    finally:
        process.start()
