"""The page in a real browser, on a server's first start."""

import re
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_page
from tests.support.sites import Site, image, page, redirect
from tests.support.stack import Stack

pytestmark = pytest.mark.xdist_group("playground")
expect.set_options(timeout=30_000)

HOSTILE = """"'><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7|add:7 }}"""


@pytest.fixture(scope="module")
def app_site():
    with Site({"/": page()}) as site:
        yield site


@pytest.fixture(scope="module")
def server(app_site):
    with Stack("embedded", env={"LINKCARD_CORS_ORIGINS": app_site.url("/")}) as stack:
        stack.sign_in = re.search(r"Sign in: +(\S+)", stack.parts["web0"].log)[1]
        yield stack


@pytest.fixture(scope="module")
def context(server):
    with open_page(permissions=["clipboard-read", "clipboard-write"]) as first:
        first.goto(server.sign_in)
        yield first.context


@pytest.fixture
def tab(server, context):
    """Fails its test on a script's error, a breach of the policy, or a request to elsewhere."""
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    tab.on("request", lambda it: it.url.startswith((server.base, "data:")) or faults.append(it))
    tab.goto(server.base)
    yield tab
    tab.close()
    assert not faults


def try_link(tab, url):
    tab.get_by_label("Link", exact=True).fill(url)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def titles(tab):
    return tab.locator(".stage .linkcard__title")


def test_the_printed_link_signs_in_once(server, tab):
    expect(tab.get_by_role("heading", level=1)).to_have_text("See the card behind any link")
    again = server.get(server.sign_in, key="", allow_redirects=True)
    assert "/admin/login/" in again.url
    assert "has been used or has expired" in again.text


def test_a_link_is_drawn_and_explained(server, tab, site):
    site.routes |= {"/old": redirect("/new"), "/new": page("Mill", "/a"), "/a": image()}
    try_link(tab, site.url("/old"))
    expect(titles(tab)).to_have_text(["Mill"] * 3)
    expect(tab.locator(".linkcard--large img").first).to_have_js_property("naturalWidth", 1200)
    expect(tab.locator(".linkcard--dark")).to_have_css("background-color", "rgb(28, 31, 36)")
    expect(tab.locator(".fields div").first).to_have_text(re.compile(r"title\s+og:title\s+Mill"))
    expect(tab.locator(".hops li")).to_have_text([site.url("/old"), site.url("/new")])
    expect(tab.locator(".warnings")).to_contain_text("There is no og:description tag.")
    tab.get_by_text("open_graph").click()
    expect(tab.locator("details[open] pre")).to_contain_text('"og:title"')

    site.routes["/new"] = page("New wheel")
    tab.get_by_role("button", name="Refresh").click()
    expect(titles(tab)).to_have_text(["New wheel"] * 3)


def test_the_copied_command_runs_in_a_shell(server, tab, site):
    path = "/it's/$(false)?a=1&b=$HOME"
    site.routes[path] = page("Quoted")
    try_link(tab, site.url(path))
    tab.get_by_role("button", name="Copy the command").click()
    expect(tab.get_by_role("status")).to_have_text("Copied")
    command = tab.evaluate("navigator.clipboard.readText()")
    env = {"PATH": server.env["PATH"], "LINKCARD_KEY": server.key}
    assert b'"title":"Quoted"' in subprocess.check_output(["sh", "-c", command], env=env)


def test_shortening_gives_a_link_that_redirects(server, tab, site):
    site.routes["/long"] = page()
    try_link(tab, site.url("/long?utm_source=chat#menu"))
    with tab.expect_navigation():
        tab.get_by_role("button", name="Shorten").click()
    tab.get_by_role("button", name="Copy the short link").click()
    expect(tab.get_by_role("status")).to_have_text("Copied")
    visit = server.get(tab.evaluate("navigator.clipboard.readText()"), key="")
    assert visit.headers["Location"] == site.url("/long?utm_source=chat#menu")


def test_hostile_text_stays_text_and_inside_a_phones_screen(tab, site):
    tags = dict.fromkeys(("description", "site_name", "image_alt", "locale", "url"), HOSTILE)
    tags |= {
        "article_author": HOSTILE,
        "article_published_time": HOSTILE,
        f"og:{'w' * 90}": "w" * 900,
    }
    head = '<script type="application/ld+json">{"name": "<\\/pre><img src=x>"}</script>'
    site.routes |= {
        "/from": redirect("/to?<script>alert(3)</script>" + "w" * 300),
        "/to": page(f"Mill {HOSTILE}", "/a?<b>", head=head, **tags),
        "/a": image(),
    }
    tab.set_viewport_size({"width": 320, "height": 640})
    try_link(tab, site.url(f"/from#{HOSTILE}"))
    expect(titles(tab).first).to_contain_text("Mill \"'><img src=x onerror=alert(1)>")
    for summary in tab.locator("summary").all():
        summary.click()
    assert tab.locator("main script, main [onerror], main img[src=x]").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320


def test_bad_input_is_named_and_kept(tab):
    try_link(tab, f"ftp://files.test/{HOSTILE}")
    expect(tab.get_by_role("alert")).to_contain_text("Only http and https")
    expect(tab.get_by_label("Link", exact=True)).to_have_value(f"ftp://files.test/{HOSTILE}")


def test_the_keyboard_alone_is_enough(tab, site):
    site.routes["/"] = page("Before")
    expect(tab.get_by_label("Link", exact=True)).to_be_focused()
    tab.keyboard.type(site.url())
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    site.routes["/"] = page("After")
    expect(tab.locator(".verdict")).to_be_focused()
    tab.keyboard.press("Tab")
    expect(tab.locator(":focus")).to_have_text("Refresh")
    expect(tab.locator(":focus")).to_have_css("outline-style", "solid")
    tab.keyboard.press("Enter")
    expect(titles(tab).first).to_have_text("After")
    expect(tab.locator(":focus")).to_have_text("Refresh")


def test_a_pending_card_fills_in_by_itself(server, tab, site):
    gate = threading.Event()
    site.routes["/"] = page("At last") | {"gate": gate}
    server.preview(site.url(), wait=0)
    tab.goto(f"{server.base}/?url={site.url()}")
    expect(tab.locator(".linkcard--pending")).to_have_count(3)
    gate.set()
    expect(titles(tab).first).to_have_text("At last")


def test_the_api_docs_can_make_a_request(server, tab, site):
    site.routes["/"] = page("From the docs")
    tab.goto(f"{server.base}/api/docs#/cards/preview")
    tab.get_by_role("button", name="Authorize", exact=True).click()
    tab.locator("#auth-bearer-value").fill(server.key)
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Close").first.click()
    tab.get_by_placeholder("url", exact=True).fill(site.url())
    tab.get_by_placeholder("wait", exact=True).fill("15")
    tab.get_by_role("button", name="Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text("From the docs")


def test_only_a_listed_origin_may_call_the_api(server, context, app_site, site):
    site.routes["/"] = page("Mill")
    route = f"{server.base}/api/v1/preview?wait=15&url={site.url()}"
    call = """([route, key]) => fetch(route, {headers: {"X-API-Key": key, "X-End-User": "u"}})
        .then(response => response.json()).then(card => card.title, error => error.name)"""
    with context.new_page() as app:
        for origin, outcome in ((app_site.origin, "Mill"), (site.origin, "TypeError")):
            app.goto(origin)
            assert app.evaluate(call, [route, server.key]) == outcome
    admin = server.get("/admin/login/", headers={"Origin": app_site.origin})
    assert "Access-Control-Allow-Origin" not in admin.headers
