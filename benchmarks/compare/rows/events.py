"""Messages with a ref, and the feed that tells of their cards."""

import asyncio
import copy
import json
import resource
import statistics
import time
from contextlib import closing
from functools import partial
from itertools import repeat
from pathlib import Path

from benchmarks.compare import client, costs, figures, load, sites
from benchmarks.compare.figures import Figure, Result, Target
from benchmarks.compare.rows.new_links import AT_ONCE
from fetcher.links import digest

FEEDS = 1000
MESSAGES_A_SECOND = 20
WITHOUT = "without a ref"
NONE_WAITING = "none waiting"
CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"


def events(bench):
    ours = bench.linkcard
    spent = _with_and_without_refs(bench)  # First, which warms the service up.
    delays = load.together(_delays(ours, bench.site, bench.size(200, quick=100)))[0]
    p95 = statistics.quantiles(delays, n=20)[-1] * 1000
    found = [Figure("p95 from a saved card to its feed", p95, "ms", target=Target(250))]
    found += _held_by_feeds(ours)
    cpu = {name: cost.microseconds / 1000 for name, cost in spent.items()}
    found.append(figures.compared("CPU of a new card", cpu, "ms", Target(1.2, WITHOUT)))
    return Result(found, spent)


def _message(service, article, *, has_ref, wait):
    def is_right(response):
        card = json.loads(response.body)["results"][0]["card"]
        return not wait or service.shows(card, article)

    body = {"urls": [article.url], "wait": wait} | ({"ref": article.url} if has_ref else {})
    return load.Question("/api/v1/previews", is_right, json.dumps(body))


async def _delays(service, site, count):
    """For each new link, the seconds from the start of its card's save until a feed has it."""
    articles, heard_at, cursor = {}, {}, _newest_event(service)

    def messages():
        for article in sites.new_articles(site):
            articles[article.url] = article
            yield _message(service, article, has_ref=True, wait=0)

    sending = load.paced(service.endpoint, messages(), rate=MESSAGES_A_SECOND, count=count)
    sender = asyncio.create_task(sending)
    with closing(client.Connections(service.endpoint)) as feed:
        while len(heard_at) < count:
            page = json.loads((await feed.ask(f"/api/v1/events?wait=30&since={cursor}")).body)
            if not page["results"]:
                raise RuntimeError(f"Only {len(heard_at)} of {count} events arrived.")
            for event in page["results"]:
                if not service.shows(event["card"], articles[event["refs"][0]]):
                    raise RuntimeError(f"An event has the wrong card: {event}")
                heard_at[event["url"]] = time.time()
            cursor = page["cursor"]
    (await sender).checked()
    query = "SELECT url, checked_at FROM previews_card WHERE key = ANY(%s)"
    saved = service.stack.sql(query, [digest(url) for url in heard_at])
    return [heard_at[url] - moment.timestamp() for url, moment in saved]


def _held_by_feeds(service):
    """Threads and connections while the feeds wait, against those after an equal burst has ended.

    The pools start their threads on demand, so the first burst fills them.
    """
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    cursor = _newest_event(service)

    def feeds(wait):
        target = f"/api/v1/events?wait={wait}&since={cursor}"
        question = load.Question(target, lambda response: response.status == 200)
        return load.paced(service.endpoint, repeat(question), rate=FEEDS / 2, count=FEEDS)

    def held():
        threads = (Path(f"/proc/{pid}/task").iterdir() for pid in service.pids()["web"])
        return sum(len(list(each)) for each in threads), service.stack.sql(CONNECTIONS)[0][0]

    async def held_later():
        await asyncio.sleep(7)
        return held()

    load.together(feeds(wait=2))[0].checked()
    before = held()
    outcome, during = load.together(feeds(wait=8), held_later())
    if outcome.checked().p50_ms < 8000:
        raise RuntimeError("The feeds did not wait.")
    names = (f"web threads while {FEEDS:,} feeds wait", "database connections then")
    return [
        Figure(name, now, "", {NONE_WAITING: idle}, Target(1, NONE_WAITING))
        for name, now, idle in zip(names, during, before, strict=True)
    ]


def _with_and_without_refs(bench):
    def saturate(service, has_ref):
        articles = sites.new_articles(bench.site)
        messages = (_message(service, each, has_ref=has_ref, wait=15) for each in articles)
        outcome = load.closed(service.endpoint, messages, at_once=AT_ONCE, seconds=2)
        time.sleep(0.3)  # The last events count too.
        return outcome

    baseline = copy.copy(bench.linkcard)
    baseline.name = WITHOUT
    services = {bench.linkcard: True, baseline: False}
    runs = {each: partial(saturate, each, has_ref) for each, has_ref in services.items()}
    return costs.in_turns(runs, bench.size(5, quick=3))


def _newest_event(service):
    query = (
        "SELECT coalesce(max(e.id), 0) FROM events_event e "
        "JOIN moderation_account a ON a.id = account_id WHERE a.name = 'benchmark'"
    )
    return service.stack.sql(query)[0][0]
