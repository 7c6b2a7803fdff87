"""What holds for every page of the admin."""

import html
import json
import re
from urllib.parse import urlsplit

import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from selectolax.lexbor import LexborHTMLParser

from fetcher.links import parse_link
from moderation.accounts import keys
from moderation.admin.base import MAX_COUNT
from moderation.models import Account, DomainRule
from previews.models import Card
from previews.upkeep import domain_health
from tests.support.asking import card_of
from tests.support.sites import image, page, redirect
from tests.support.staff import CARDS, said

MARKUP = """"'></textarea></title><x-bad x-bad=1>"""
QUERY = "?q='><x-bad>&amp;"


def crawl(client, start):
    """Every admin page that links lead to."""
    seen, pending = {start}, [start]
    while pending:
        response = client.get(path := pending.pop(), follow=True)
        assert response.status_code == 200, path
        yield path, response
        for node in LexborHTMLParser(response.text).css("a[href^='/admin/']"):
            href = node.attributes["href"]
            if href not in seen and "_changelist_filters" not in href and "/auth/" not in href:
                seen.add(href)
                pending.append(href)


def test_markup_in_every_field_stays_text_on_every_page(api, admin_client, site):
    linked = {"@type": "Article", "headline": MARKUP, "author": MARKUP, MARKUP: MARKUP}
    head = f'<script type="application/ld+json">{json.dumps(linked)}</script>'
    tags = dict.fromkeys(("description", "site_name", "og:image:alt", "twitter_site"), MARKUP)
    site.routes |= {"/a": image(), "/r": redirect(f"/1{QUERY}"), "/bad": {"raw": MARKUP.encode()}}
    site.routes["*"] = page(MARKUP, f"/a{QUERY}", head=head, **tags)
    urls = [site.url(f"{path}{QUERY}") for path in ("/r", "/2", "/3", "/bad")]
    assert [MARKUP in card_of(api, url)["title"] for url in urls] == [True, True, True, False]
    api.post("/api/v1/reports", {"url": urls[0], "reason": MARKUP})
    hostile = keys.create(Account.objects.create(name=MARKUP), ["moderate"])
    api.post("/api/v1/takedowns", {"url": urls[1], "note": MARKUP}, headers={"X-API-Key": hostile})
    override = {"url": urls[2], "title": MARKUP, "description": MARKUP, "note": MARKUP}
    admin_client.post("/admin/previews/override/add/", override)
    DomainRule.objects.create(domain=site.address, user_agent=MARKUP, note=MARKUP)
    domain_health.flush()

    pages = dict(crawl(admin_client, "/admin/"))
    searches = [path for path in pages if re.fullmatch(r"/admin/\w+/\w+/", path)]
    for path in [*searches, f"{CARDS}find/"]:
        name = "url" if "find" in path else "q"
        pages[f"{path}?"] = admin_client.get(path, {name: MARKUP}, follow=True)
    for path, response in pages.items():
        assert not LexborHTMLParser(response.text).css("x-bad, [x-bad]"), path
    showing = {
        urlsplit(p).path.split("/")[3] for p in pages if p.count("/") > 3 and _shows(pages[p])
    }
    assert showing >= {"card", "override", "report", "takedown", "auditentry", "domainrule"}
    assert any("/imaging/image/" in path and "change" in path for path in pages)
    assert any("/domainhealth/" in path and "change" in path for path in pages)


def _shows(response):
    return html.escape(MARKUP) in response.text


LARGE_TABLES = {
    "previews/card": ["", "q=a.example", "q=a.example/x", "failure=timeout", "o=1", "p=2"],
    "previews/domainhealth": ["", "q=a.example", "trouble=slow", "trouble=repeats"],
    "imaging/image": ["", "q=a.example/x"],
    "moderation/report": ["", "q=a.example/x", "q=a.example"],
    "moderation/auditentry": ["q=a.example", "q=somebody", "action__exact=erase"],
}


@pytest.mark.parametrize("table", LARGE_TABLES)
def test_lists_neither_count_nor_scan_nor_sort_a_whole_table(admin_client, table):
    name = table.replace("/", "_")
    Card.objects.bulk_create(Card.new(parse_link(f"a.example/{n}")) for n in range(60))
    for query in LARGE_TABLES[table]:
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(f"/admin/{table}/?{query}").status_code == 200
        for sql in [each["sql"] for each in captured if f'FROM "{name}"' in each["sql"]]:
            plan = [row[-1] for row in connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}")]
            is_narrowed = any(step.startswith(f"SEARCH {name}") for step in plan)
            is_narrowed |= "trouble=" in query and f"health_{query[8:]}" in str(plan)  # Partial.
            assert "COUNT(" not in sql or f"LIMIT {MAX_COUNT + 1}" in sql
            assert is_narrowed or "WHERE" not in sql, (query, plan)
            assert "q=" in query or "USE TEMP B-TREE FOR ORDER BY" not in plan, (query, plan)


def test_a_long_list_says_that_it_is_cut_and_cannot_be_acted_on_whole(admin_client):
    links = (parse_link(f"a.example/{n}") for n in range(MAX_COUNT + 1))
    first = Card.objects.bulk_create(map(Card.new, links))[0]
    assert "These are the first 1,000" in admin_client.get(CARDS).text
    everything = {"action": "take_down", "select_across": "1", "_selected_action": first.pk}
    assert "Narrow the list" in said(admin_client.post(CARDS, everything, follow=True))
    assert admin_client.get(CARDS, {"url__icontains": "a"}).status_code == 400


def test_no_search_or_address_breaks_a_page(admin_client):
    for model in admin.site._registry:
        path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        for text in ("a b", "http://[", "\0", "é" * 9000, "/"):
            assert admin_client.get(path, {"q": text}).status_code in (200, 302), (path, text)
        for rest in ("9" * 30 + "/change/", "x/history/"):
            assert admin_client.get(path + rest).status_code in (302, 404), path
