"""New links to pages and pictures of many sizes."""

import json
import statistics
from functools import partial

from benchmarks.compare import client, costs, figures, load
from benchmarks.compare.figures import Result
from benchmarks.compare.sites.mix import MixedSite

AT_ONCE = 8


def mix(bench):
    """Every service gets the same pages: those of which all of them make a card with a picture."""
    with MixedSite(bench.folder, bench.size(30, quick=10)) as site:
        pages = [
            page
            for page in site.pages
            if all(_makes_card(service, site, page) for service in bench.previewers)
        ]

        def run(service):
            questions = [_question(service, site, page) for page in pages]
            return load.closed(service.endpoint, questions, at_once=AT_ONCE)

        runs = {service: partial(run, service) for service in bench.previewers}
        spent = costs.in_turns(runs, bench.rounds, is_warm=True)
    figure = figures.cpu(spent, unit="ms")
    figure.what = f"CPU, {len(pages)} {site.page_kind} pages with {site.picture_kind} pictures"
    facts = {
        "pages_left_out": len(site.pages) - len(pages),
        "mean_page_bytes": statistics.mean(len(site.pages[page]) for page in pages),
        "packed_bytes": bench.linkcard.packed_bytes("%/mix/%"),
    }
    return Result([figure], spent, facts)


def _makes_card(service, site, page):
    question = _question(service, site, page)
    response = client.get(service.endpoint, question.target)
    if not (is_made := question.is_right(response)):
        print(f"  {page} is left out. {service.name} answered {response.body!r:.200}")
    return is_made


def _question(service, site, page):
    def is_right(response):
        return response.status == 200 and service.is_illustrated(json.loads(response.body))

    return service.question(site.new_link(page))._replace(is_right=is_right)
