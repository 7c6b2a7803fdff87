"""<link-card> in a browser, on a page of another origin with a strict content security policy."""

import html
import json
import threading

import pytest
from playwright.sync_api import expect

from tests.support.asking import token_of
from tests.support.browser import open_page
from tests.support.sites import image, page

expect.set_options(timeout=30_000)

HOSTILE = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>"
WATCH = """
    window.seen = {violations: [], shifts: 0, errors: []};
    addEventListener("securitypolicyviolation", e => seen.violations.push(e.violatedDirective));
    addEventListener("link-card-error", e => seen.errors.push(e.detail.code));
    new PerformanceObserver(list => list.getEntries().forEach(e => seen.shifts += e.value))
        .observe({type: "layout-shift", buffered: true});
"""
PRODUCT = {
    "@context": "https://schema.org",
    "@type": "Product",
    "name": "Copper kettle",
    "offers": {"@type": "Offer", "price": "19.90", "priceCurrency": "EUR"},
}


@pytest.fixture(scope="module")
def browser():
    with open_page() as first:
        first.context.add_init_script(WATCH)
        yield first.context


@pytest.fixture
def tab(browser):
    with browser.new_page() as tab:
        tab.batches = []
        tab.on("request", lambda r: r.method == "POST" and tab.batches.append(r.post_data_json))
        yield tab


@pytest.fixture
def show(embedded_stack, tab, make_site):
    """Opens a page with an element for each set of attributes, and returns their locator."""
    base = embedded_stack.base
    policy = (
        f"default-src 'none'; script-src {base}; connect-src {base}; img-src {base}; "
        "require-trusted-types-for 'script'; trusted-types link-card"
    )

    def tag(attributes):
        pairs = (f'{name}="{html.escape(value)}"' for name, value in attributes.items())
        return f"<link-card {' '.join(pairs)}></link-card>"

    def show(*elements, policy=policy):
        token = {"token": token_of(embedded_stack)}
        script = f'<script src="{base}/static/previews/link-card.js"></script>'
        route = page(head=script, body="".join(tag(token | each) for each in elements) + "<p>End")
        route["headers"]["Content-Security-Policy"] = policy
        tab.goto(make_site({"/": route}).url())
        return tab.locator("link-card")

    return show


def wait_for(cards, *states):
    for index, state in enumerate(states):
        expect(cards.nth(index)).to_have_attribute("state", state)


@pytest.mark.parametrize("size", ["large", "compact"])
def test_whatever_a_placeholder_becomes_the_page_stays_still(embedded_stack, show, tab, site, size):
    gate, long = threading.Event(), "Wide words " * 30
    product = f'<script type="application/ld+json">{json.dumps(PRODUCT)}</script>'
    labels = {"twitter_label1": "Colour", "twitter_data1": "Copper"}
    pages = {
        "/wide": page(long, "/a", description=long, article_published_time="2021-10-09"),
        "/small": page("Small", "/b"),
        "/bare": page("Bare"),
        "/product": page(long, "/a", description=long, head=product, **labels),
        "/missing": {"status": 404},
        "/banned": page(),
    }
    site.routes |= {path: route | {"gate": gate} for path, route in pages.items()}
    site.routes |= {"/a": image(), "/b": image(300, 400)}
    embedded_stack.post("/api/v1/takedowns", {"url": site.url("/banned"), "note": "Spam"})
    tab.set_viewport_size({"width": 400, "height": 3000})
    cards = show(*({"url": site.url(path), "size": size} for path in pages))
    expect(cards.first.get_by_role("link")).to_have_attribute("href", site.url("/wide"))
    assert cards.first.get_attribute("state") == "loading"
    before = tab.get_by_text("End").bounding_box()
    gate.set()
    wait_for(cards, "ready", "ready", "ready", "ready", "plain", "removed")

    assert tab.get_by_text("End").bounding_box() == before
    assert tab.evaluate("seen") == {"violations": [], "shifts": 0, "errors": []}
    for text in cards.locator(".linkcard__text").all():
        assert text.evaluate("text => text.scrollHeight <= text.clientHeight")
    expect(cards.nth(3)).to_contain_text("€19.90")
    expect(cards.first.locator(".linkcard__picture img")).to_have_js_property("naturalWidth", 1200)
    expect(cards.last.get_by_role("link")).to_have_count(0)


def test_a_pages_cards_are_gathered_into_batches(show, tab, site):
    site.routes["*"] = page()
    urls = [site.url(f"/{number}") for number in range(22)]
    cards = show(*({"url": url} for url in [*urls, *urls[:3]]))
    wait_for(cards, *["ready"] * 25)
    assert [batch["urls"] for batch in tab.batches if batch["wait"] == 0] == [urls[:20], urls[20:]]
    assert {site.hits(f"/{number}") for number in range(22)} == {1}


def test_a_slow_link_holds_no_other_back_and_the_focus_stays_on_it(show, tab, site):
    gate = threading.Event()
    site.routes |= {"/slow": page("Slow") | {"gate": gate}, "/quick": page("Quick")}
    cards = show({"url": site.url("/slow")}, {"url": site.url("/quick")})
    tab.keyboard.press("Tab")
    wait_for(cards, "loading", "ready")
    gate.set()
    expect(cards.first.locator(".linkcard")).to_be_focused()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(site.url("/quick"))


def test_it_is_a_plain_link_until_it_gets_a_good_token(embedded_stack, show, tab, site):
    site.routes["/"] = page("Mill")
    cards = show({"url": site.url(), "token": "lct_expired"}, {"url": "javascript:alert(1)"})
    wait_for(cards, "failed", "failed")
    expect(cards.first.get_by_role("link")).to_have_attribute("href", site.url())
    expect(cards.last.get_by_role("link")).to_have_count(0)
    assert sorted(tab.evaluate("seen.errors")) == ["invalid_url", "unauthenticated"]
    cards.first.evaluate("(card, token) => card.token = token", token_of(embedded_stack))
    expect(cards.first.locator(".linkcard__title")).to_have_text("Mill")


def test_it_asks_again_after_an_outage_and_follows_its_attributes(embedded_stack, show, tab, site):
    site.routes |= {"/": page("Mill"), "/other": page("Kettle")}
    tab.route("**/api/v1/previews", lambda route: route.abort(), times=1)
    card = show({"url": site.url()})
    wait_for(card, "failed")
    wait_for(card, "ready")
    card.evaluate("(card, url) => Object.assign(card, {url, theme: 'dark'})", site.url("/other"))
    expect(card.locator(".linkcard__title")).to_have_text("Kettle")
    expect(card.locator(".linkcard")).to_have_css("background-color", "rgb(28, 31, 36)")
    embedded_stack.post("/api/v1/takedowns", {"url": site.url("/other"), "note": "Spam"})
    card.evaluate("card => card.reload()")
    wait_for(card, "removed")


def test_text_stays_text_runs_its_own_way_and_a_sensitive_picture_is_blurred(show, tab, site):
    adult = '<meta name="rating" content="adult">'
    site.routes |= {"/": page("טחנת הרוח", "/a", head=adult), "/a": image()}
    site.routes["/hostile"] = page("a < b & c > d", site_name=HOSTILE)
    cards = show({"url": site.url()}, {"url": site.url(f"/hostile?{HOSTILE}")})
    wait_for(cards, "ready", "ready")
    expect(cards.last.locator(".linkcard__title")).to_have_text("a < b & c > d")
    expect(cards.last.locator("img[src=x], script")).to_have_count(0)
    expect(cards.first.locator(".linkcard")).to_have_css("direction", "rtl")
    picture = cards.first.locator(".linkcard__picture img")
    expect(picture).to_have_css("filter", "blur(32px) brightness(0.8)")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(picture).to_have_css("filter", "none")


def test_an_endpoint_that_is_not_linkcard_can_run_no_script(show, make_site):
    forged = '<a href="javascript:alert(1)" onclick="alert(2)">Hi<iframe srcdoc="x"></iframe></a>'
    answer = {"results": [{"card": {"status": "ready", "html": forged}}]}
    allowed = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
    other = make_site({"*": {"headers": allowed, "body": json.dumps(answer)}})
    attributes = {"url": "https://a.test/", "endpoint": other.url(), "token": "", "size": "compact"}
    card = show(attributes, policy="")
    wait_for(card, "ready")
    assert card.locator(".box").inner_html() == '<a part="card">Hi</a>'
