from tests.support.sites import eventually, page
from tests.support.stack import Stack


def test_a_broker_that_is_over_its_memory_limit_recovers_by_itself(site):
    site.routes["*"] = page()
    urls = [site.url(f"/{number}?{'x' * 5000}") for number in range(400)]
    with Stack("full", env={"LINKCARD_SLOT_SECONDS": "9"}) as stack:
        broker = stack.parts["broker"].client()
        stack.card(site.url())
        broker.set(f"queues:paused:{site.address}", 1)  # The links stay in the broker.
        for start in range(0, len(urls), 20):
            stack.post("/api/v1/previews", {"urls": urls[start : start + 20], "wait": 0})
        broker.config_set("maxmemory", broker.info("memory")["used_memory"] - 300_000)
        broker.delete(f"queues:paused:{site.address}")

        unfinished = "SELECT count(*) FROM previews_card WHERE lease <> ''"
        assert eventually(lambda: stack.sql(unfinished) == [(0,)], 180), stack.logs()
        failures = stack.sql("SELECT DISTINCT failure FROM previews_card WHERE url LIKE %s", "%?x%")
        assert {failure for (failure,) in failures} <= {"", "busy"}
