"""Each row of the table of sites gives the right card for its example, in the whole service."""

import json
import re
import tomllib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from fetcher import sites
from fetcher.extraction import oembed_address
from fetcher.links import parse_link
from tests.support.asking import card_of
from tests.support.markup import meta
from tests.support.processes import ROOT
from tests.support.sites import image, page

EXAMPLES = tomllib.loads(Path(__file__).with_name("examples.toml").read_text())
ROWS = sites.table_with(None).rows
DESTINATION = "https://valley.test/mill?a=1"


def answer_to(request, example):
    host, (path, _, query) = request.headers["Host"].partition(":")[0], request.path.partition("?")
    if host == "valley.test":
        return image() if path.endswith(".jpg") else page("The mill")
    if "format=json" in query:
        is_known = parse_qs(query)["url"] == [example.get("oembed_about", example["url"])]
        return {"body": json.dumps(example.get("oembed", {}) if is_known else {})}
    if example.get("needs", "") not in f"{request.path} {request.headers['Cookie']}":
        return page("Get the app")
    tags = "".join(meta(f"og:{name}", value) for name, value in example.get("og", {}).items())
    body = f"<!doctype html>{tags}{example.get('html', '')}"
    return page() | {"status": example.get("status", 200), "body": body}


def test_every_row_has_an_example_on_one_of_its_hosts():
    assert {name: sites.site_at(each["url"]) for name, each in EXAMPLES.items()} == ROWS


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_card_of_an_example(api, make_web, name):
    example = EXAMPLES[name]
    url = example["url"]
    addresses = (url, parse_link(url).address, oembed_address(url, None) or url, DESTINATION)
    web = make_web(*{urlsplit(each).hostname for each in addresses})
    web.routes["*"] = lambda request: answer_to(request, example)

    card = card_of(api, url, include="raw")

    facts = card | card["raw"] | {"embed": card["embed"] and card["embed"]["url"]}
    assert {field: facts[field] or False for field in example["card"]} == example["card"]
    for other in example.get("same", []):
        assert card_of(api, other, fetch="false")["fetched_at"] == card["fetched_at"], other


@pytest.mark.parametrize("name", EXAMPLES)
def test_which_links_of_an_example_share_its_key(name):
    example = EXAMPLES[name]
    link = parse_link(example["url"])
    for other in [*example.get("same", []), link.url, link.address, link.card_url]:
        assert parse_link(other).key == link.key, other
    for other in example.get("different", []):
        assert parse_link(other).key != link.key, other


@pytest.mark.parametrize("url", [url for it in EXAMPLES.values() for url in it.get("wrapped", [])])
def test_a_wrapper_gives_its_destinations_card_and_is_not_asked(api, make_web, url):
    web = make_web("valley.test")
    web.routes["/mill?a=1"] = page("The mill")
    card = card_of(api, url)
    assert (card["title"], card["final_url"]) == ("The mill", DESTINATION)
    assert set(web.server_names) == {"valley.test"}


def test_every_row_with_wrappers_has_an_example_of_one():
    wrapping = {name for name, site in ROWS.items() if site.wrappers}
    assert {name for name, example in EXAMPLES.items() if "wrapped" in example} == wrapping


def documented_row(name, site):
    features = {
        "oEmbed": site.oembed,
        "share parameters": site.share,
        "spellings": site.spellings,
        "start time": site.start,
        "placeholders": site.placeholders or site.boilerplate,
        "selectors": site.select,
        "no guesses": site.no_guesses,
        "cookie": site.cookies,
        "parameter": site.parameters,
        "wrapper": site.wrappers,
        "wall": site.wall,
    }
    hosts = ", ".join(f"`{host}`" for host in site.hosts)
    rules = ", ".join(feature for feature, is_used in features.items() if is_used) or "none"
    return f"| {name} | {hosts} | {rules} |"


def test_the_docs_have_the_table():
    text = (ROOT / "docs/cards.md").read_text()
    table = re.search(r"\| Row \| Hosts \| Rules \|\n.*\n((?:\|.*\n)*)", text)[1]
    assert table.splitlines() == [documented_row(name, site) for name, site in ROWS.items()]
