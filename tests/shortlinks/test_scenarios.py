"""What must hold under load and in outages, on PostgreSQL and Redis. Benchmarks time it."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.shortlinks import traffic
from tests.shortlinks.regions import FarRegion, Home
from tests.shortlinks.support import CRAWLER, LINKS, TARGET, make, visit
from tests.shortlinks.traffic import CREATE, target_of
from tests.support.sites import eventually

pytestmark = pytest.mark.xdist_group("short links")

PAGES = {
    "LINKCARD_SHORT_HOSTS": "Go.test, https://bücher.test/",
    "LINKCARD_SHORT_ROOT_URL": "https://example.org/",
    "LINKCARD_SHORT_UNKNOWN_URL": "https://example.org/lost",
    "LINKCARD_ALLOWED_HOSTS": "127.0.0.1,x",
}
LINK_TABLE = "shortlinks_shortlink"


@pytest.fixture(scope="module")
def home():
    with Home(webs=2, env=PAGES) as stack:
        yield stack


def send(home, codes, rate=3000, ports=None):
    outcome = traffic.send(ports or home.ports, codes, rate=rate, key=home.key, connections=40)
    assert outcome.share_served == 1, home.logs()
    return outcome


def counts_become(home, prefix, expected):
    return eventually(lambda: home.clicks(prefix) == expected, 30)


def at_once(count, function):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(function, range(count)))


def test_on_a_regular_day_no_code_is_repeated_and_counts_are_exact(home):
    visits = random.Random(1).choices(home.seed("day", 1000), k=3060)
    visits[::51] = [CREATE] * 60

    outcome = send(home, visits)

    assert len(set(outcome.created)) == 60
    assert counts_become(home, "day", outcome.served)
    assert home.sql("SELECT sum(clicks) FROM shortlinks_tally") == home.sql(
        "SELECT sum(clicks) FROM shortlinks_total"
    )


def test_of_many_who_want_one_code_at_once_one_gets_it(home):
    def create(number):
        wanted = [{"url": TARGET, "code": code} for code in ("one", "two")[:: number % 2 or -1]]
        return home.post(f"{LINKS}/bulk", wanted, base=home.bases[number % 2]).status_code

    assert Counter(at_once(12, create)) == {201: 1, 409: 11}


def test_many_tries_at_once_with_one_idempotency_key_make_one_link(home):
    def create(number):
        options = {"headers": {"Idempotency-Key": "once"}, "base": home.bases[number % 2]}
        return home.post(LINKS, {"url": f"{TARGET}/once"}, **options).json()["code"]

    assert len(set(at_once(12, create))) == 1
    assert len(home.get(f"{LINKS}?q=/once").json()["results"]) == 1


def test_a_viral_link_is_read_from_the_cache_about_once_a_second_by_each_process(home):
    [code] = home.seed("viral", 1)
    home.cache_uses(code)
    send(home, [code])
    before = home.cache_uses(code)

    outcome = send(home, [code] * 12_000, rate=6000)

    assert 0 < home.cache_uses(code) - before <= 2 * len(home.ports) * (outcome.seconds + 1)


def test_known_and_unknown_codes_are_answered_from_the_cache_without_the_table(home):
    [code] = home.seed("cached", 1)
    cache = home.parts["cache"].client()
    codes = (code, "nobody")

    def statuses(base):
        return [visit(home, f"/s/{each}", base=base).status_code for each in codes]

    def are_cached():
        return statuses(home.base) and all(cache.strlen(f"link:/{each}") > 16 for each in codes)

    assert eventually(are_cached)
    with home.locked(LINK_TABLE):
        assert statuses(home.bases[1]) == [302, 404]


def test_a_code_that_is_cached_as_unknown_works_in_every_process_once_it_is_made(home):
    def statuses():
        return {visit(home, "/s/awaited", base=base).status_code for base in home.bases}

    assert statuses() == {404}
    make(home, code="awaited")
    assert eventually(lambda: statuses() == {302})


def test_with_the_counter_frozen_or_slow_links_are_served_and_made_and_counts_catch_up(home):
    codes = home.seed("frozen", 200)

    def is_flush_stuck():
        return home.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'")

    with home.slow_counter(25):
        served = send(home, codes).served
        assert counts_become(home, "frozen", served)
    with home.locked("shortlinks_clickbatch"):
        waiting = send(home, codes).served
        assert eventually(is_flush_stuck)
        outcome = send(home, [*codes * 5, CREATE])
        assert (len(outcome.created), home.clicks("frozen")) == (1, served)
    assert counts_become(home, "frozen", served + waiting + outcome.served)


def test_with_the_cache_frozen_or_killed_the_table_serves_and_nobody_waits_for_it(home):
    codes, cache = home.seed("uncached", 600), home.parts["cache"]
    send(home, codes)
    edit = {"json": {"url": f"{TARGET}/edited"}}

    def outages():
        return home.parts["web0"].log.count("The cache is down")

    def recoveries():
        return sum(home.parts[web].log.count("The cache is back") for web in ("web0", "web1"))

    before, recovered = outages(), recoveries()
    cache.freeze()
    try:
        assert eventually(lambda: send(home, codes) and outages() > before)
        send(home, codes)
        assert outages() == before + 1  # From then on, no read goes to it.
        assert home.request("PATCH", f"{LINKS}/{codes[0]}", **edit).ok
    finally:
        cache.thaw()
    assert eventually(lambda: recoveries() > recovered)
    assert visit(home, f"/s/{codes[0]}").headers["Location"] == f"{TARGET}/edited"

    cache.kill()
    try:
        send(home, home.seed("cacheless", 600))
    finally:
        cache.start()
    assert eventually(
        lambda: all(home.get("/readyz", base=b).json()["cache"] == "ok" for b in home.bases)
    )


def test_with_the_database_gone_cached_links_are_served_and_their_clicks_wait(home):
    codes, cache = home.seed("outage", 20), home.parts["cache"].client()
    served = Counter()

    def are_cached():
        served.update(send(home, codes).served)
        return all(cache.strlen(f"link:/{code}") > 16 for code in codes)

    assert eventually(are_cached)
    home.parts["postgres"].stop()
    try:
        served += send(home, codes * 10).served
        unknown = visit(home, "/s/unheard-of")
        crawled = visit(home, f"/s/{codes[0]}", {"User-Agent": CRAWLER})
    finally:
        home.parts["postgres"].start()

    assert (unknown.status_code, unknown.headers["Retry-After"]) == (503, "2")
    assert crawled.headers["Location"] == target_of(codes[0])
    assert counts_become(home, "outage", served)
    assert eventually(lambda: visit(home, "/s/unheard-of").status_code == 404)


def test_a_short_host_serves_nothing_but_its_short_links(home):
    link = make(home, code="docs/start", domain="go.test")
    make(home, f"{TARGET}/main", code="main-only")

    def location(path, host="GO.test:443"):
        return visit(home, path, {"Host": host}).headers.get("Location")

    assert link["short_url"] == "http://go.test/docs/start"
    assert location("/docs/start") == location("/docs/start/") == TARGET
    assert location("/") == "https://example.org/"
    for path in ("/main-only", "/s/main-only", "/admin/", LINKS, "/healthz", "/static/a.css"):
        assert location(path) == "https://example.org/lost"
    assert location("/docs/start", "xn--bcher-kva.test") == "https://example.org/lost"
    assert visit(home, "/robots.txt", {"Host": "go.test"}).status_code == 404
    assert visit(home, "/s/docs/start").status_code == 404


def test_a_short_host_shows_cards_too(home, site):
    make(home, site.url("/"), code="own", domain="go.test", card={"title": "Own title"})
    asked = [("/own", {"User-Agent": CRAWLER}), ("/own+", {})]

    pages = at_once(2, lambda n: visit(home, asked[n][0], {"Host": "go.test"} | asked[n][1]).text)

    assert '<meta property="og:url" content="http://go.test/own">' in pages[0]
    assert "This link leads to" in pages[1]
    assert all("Own title" in page for page in pages)


def test_a_clean_stop_loses_no_click(home):
    codes, web = home.seed("stop", 50), home.parts["web1"]

    served = send(home, codes * 4, ports=home.ports[1:]).served
    web.stop()

    assert home.clicks("stop") == served


@pytest.fixture(scope="class")
def far(home):
    with FarRegion(home) as region:
        yield region


class TestFarRegion:
    def location(self, home, far, code):
        return visit(home, f"/s/{code}", base=far.base).headers.get("Location")

    def test_first_visits_to_replicated_links_never_cross_the_ocean(self, home, far):
        codes = home.seed("far", 500)
        far.catch_up()

        far.ocean.is_cut = True
        try:
            served = send(home, codes, ports=[far.port]).served
        finally:
            far.ocean.is_cut = False

        assert counts_become(home, "far", served)

    def test_the_primary_answers_for_what_the_replica_lacks(self, home, far):
        with far.lagging():
            code = make(home)["code"]

            assert self.location(home, far, code) == TARGET
            assert not far.ask_replica(f"SELECT count(*) FROM {LINK_TABLE} WHERE code = %s", code)
            assert visit(home, "/s/nowhere", base=far.base).status_code == 404

    def test_a_lagging_replica_cannot_undo_an_edit(self, home, far):
        code = make(home)["code"]
        far.catch_up()
        assert self.location(home, far, code) == TARGET

        with far.lagging():
            home.request("PATCH", f"{LINKS}/{code}", json={"url": f"{TARGET}/edited"})
            assert eventually(lambda: self.location(home, far, code) == f"{TARGET}/edited")
            far.cache.client().flushall()
            time.sleep(1.1)  # Until the process has dropped its own copy too.
            assert self.location(home, far, code) == f"{TARGET}/edited"

    def test_the_primary_answers_while_the_replica_hangs(self, home, far):
        codes = home.seed("hung", 20)
        far.replica.freeze()

        send(home, codes, ports=[far.port])

        assert "The replica is down" in far.web.log
