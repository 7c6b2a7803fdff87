"""Links that nobody has asked for before."""

import json
from functools import partial
from itertools import islice
from urllib.parse import urlsplit

from benchmarks.compare import articles, client, costs, figures, load, sites
from benchmarks.compare.figures import OURS, Figure, Result, Target

AT_ONCE = 16
PHOTO_SHARE = 0.6
SITE_SECONDS = 0.8
SHARE_OF_TOP_RATE = 0.7


def page(bench):
    # A shared core's speed drifts by more than the services differ, so they take more turns.
    spent = _in_turns(bench, photo_share=0, rounds=bench.size(7, quick=3))
    facts = {"page_bytes": len(articles.compressed(articles.template(has_photo=False)))}
    return Result([figures.cpu(spent, Target(0.85, "Iframely"), "ms")], spent, facts)


def image(bench):
    spent = _in_turns(bench, photo_share=1, rounds=bench.rounds)
    endpoint = bench.linkcard.endpoint
    card = json.loads(client.get(endpoint, bench.linkcard.question(bench.model).target).body)
    copy = client.get(endpoint, urlsplit(card["image"]["url"]).path)
    if not copy.body.startswith(b"RIFF"):
        raise RuntimeError(f"Our copy of the image is no WebP: {copy.head!r}")
    facts = {"photo_bytes": len(articles.photo()), "copy_bytes": len(copy.body)}
    return Result([figures.cpu(spent, Target(0.28, "Synapse"), "ms")], spent, facts)


def slow(bench):
    """The page takes 800 ms, and its photograph another 800."""
    ours = bench.linkcard
    top = saturate(ours, bench.site, PHOTO_SHARE, bench.size(6, quick=2), at_once=2 * AT_ONCE)
    rate = top.checked().rate * SHARE_OF_TOP_RATE
    with sites.SlowSite(SITE_SECONDS) as site:
        added = _added_when_idle(bench, site)
        questions = map(ours.question, sites.new_articles(site, PHOTO_SHARE))
        count = round(rate * bench.size(15, quick=3))
        run = load.paced(ours.endpoint, questions, rate=rate, count=count)
        cost = costs.measure(ours, lambda: load.together(run)[0])
    found = [
        Figure("top rate, 60% with an image", top.rate, "/s"),
        Figure("p95 at 70% of that", cost.outcome.p95_ms, "ms", target=Target(3000)),
        figures.compared("added when idle, no image", added, "ms", Target(50)),
    ]
    return Result(found, {OURS: cost})


def saturate(service, site, photo_share, seconds, at_once=AT_ONCE):
    questions = map(service.question, sites.new_articles(site, photo_share))
    return load.closed(service.endpoint, questions, at_once=at_once, seconds=seconds)


def _in_turns(bench, photo_share, rounds):
    seconds = bench.size(3, quick=2)
    runs = {
        service: partial(saturate, service, bench.site, photo_share, seconds)
        for service in bench.previewers
    }
    return costs.in_turns(runs, rounds)


def _added_when_idle(bench, site):
    """The median time of a card, less that of the page straight from its site."""

    def median_ms(endpoint, question_about):
        asked = map(question_about, islice(sites.new_articles(site), bench.size(5, quick=3)))
        return load.closed(endpoint, asked, at_once=1).checked().p50_ms

    direct = median_ms(
        client.Endpoint(site.port),
        lambda article: load.Question(article.path, lambda response: response.status == 200),
    )
    return {
        each.name: median_ms(each.endpoint, each.question) - direct for each in bench.previewers
    }
