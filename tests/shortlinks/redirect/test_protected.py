"""Passwords, visit limits and rules, as visitors and the preview API meet them."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from shortlinks.clicks import buffer
from shortlinks.models import ShortLink
from tests.shortlinks.support import BROWSER, CRAWLER, LINKS, TARGET, make, visit
from tests.support.sites import eventually, page

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1"
PREVIEWS = ["/api/v1/preview", "/oembed", "/compat/summaly", "/compat/iframely/iframely"]
PREVIEWS += ["/compat/editorjs"]


def guess(client, password, path="/s/a", **extra):
    return client.post(path, {"password": password}, format="multipart", **extra)


@pytest.mark.parametrize("protection", [{"password": "secret"}, {"max_visits": 1}])
def test_nothing_tells_a_protected_links_target(api, site, protection):
    site.routes["/hidden"] = page("Hidden title")
    assert api.get(PREVIEWS[0], {"url": site.url("/hidden"), "wait": 15}).json()["title"]
    short_url = make(api, site.url("/hidden"), code="a", **protection)["short_url"]

    answers = [
        api.head("/s/a"),
        visit(api, "/s/a+"),
        visit(api, "/s/a", {"User-Agent": CRAWLER}),
        api.get(f"{LINKS}/a/qr.svg"),
        *(
            api.get(route, {"url": url, "include": "raw"})
            for route in PREVIEWS
            for url in (short_url, f"{short_url}+", short_url.replace("/s/", "/S/"))
        ),
    ]

    assert [answer.status_code for answer in answers[:5]] == [200] * 5
    answers.append(visit(api, "/s/a", {"Sec-Purpose": "prefetch"}))
    assert not [each for each in answers if "hidden" in f"{each.headers}{each.text}".lower()]
    assert ShortLink.objects.get().visits_used == 0


def test_a_protected_link_shows_the_card_that_its_owner_wrote(api):
    link = make(api, code="a", password="secret", card={"title": "Members' <fair>"})

    crawled = visit(api, "/s/a", {"User-Agent": CRAWLER}).text

    assert 'og:title" content="Members&#x27; &lt;fair&gt;"' in crawled
    assert api.get(PREVIEWS[0], {"url": link["short_url"]}).json()["title"] == "Members' <fair>"


def test_the_right_password_opens_the_link_and_counts_one_click(api):
    link = make(api, code="a", password="Cafe\u0301 au lait", forward_query=True)
    assert (link["has_password"], "password" in link) == (True, False)
    assert "lait" not in str(ShortLink.objects.values())

    assert [visit(api, "/s/a").status_code, guess(api, "Café").status_code] == [200, 403]
    opened = guess(api, "Café au lait ", "/s/a?b=1", headers={"User-Agent": BROWSER})

    assert (opened.status_code, opened["Location"]) == (303, f"{TARGET}?b=1")
    buffer.pending.flush()
    assert api.patch(f"{LINKS}/a", {"password": None}).json()["clicks"] == 1
    assert [visit(api, "/s/a").status_code, guess(api, "x").status_code] == [302, 405]


def test_wrong_guesses_are_throttled_and_right_ones_are_not(api):
    make(api, code="a", password="secret")
    assert {guess(api, "secret").status_code for _ in range(12)} == {303}

    assert [guess(api, f"{n}").status_code for n in range(11)] == [403] * 10 + [429]

    refused = guess(api, "secret", headers={"X-Forwarded-For": "203.0.113.9"})
    assert (refused.status_code, int(refused["Retry-After"]) > 0) == (429, True)
    assert guess(api, "secret", REMOTE_ADDR="203.0.113.9").status_code == 303


def test_a_limit_can_be_raised_and_lifted(api):
    def statuses(count):
        return [visit(api, "/s/a").status_code for _ in range(count)]

    make(api, code="a", max_visits=1)
    assert statuses(2) == [302, 410]
    assert api.patch(f"{LINKS}/a", {"max_visits": 2}).json()["visits_used"] == 1
    assert statuses(2) == [302, 410]
    api.patch(f"{LINKS}/a", {"max_visits": None})
    assert statuses(2) == [302, 302]


def test_a_limit_is_exact_across_processes(stack):
    code = make(stack, max_visits=7, fallback_url=f"{TARGET}/over")["code"]

    def location(base):
        return visit(stack, f"/s/{code}", base=base).headers["Location"]

    with ThreadPoolExecutor(8) as pool:
        locations = list(pool.map(location, stack.bases * 20))

    assert (locations.count(TARGET), set(locations)) == (7, {TARGET, f"{TARGET}/over"})
    assert eventually(lambda: stack.request("HEAD", f"/s/{code}").status_code == 302)


def test_a_served_link_decides_for_each_visitor_and_counts_variants(stack):
    tag, variants = secrets.token_hex(4), {f"{TARGET}/a", f"{TARGET}/b"}
    rules = [
        {"if": {"country": ["DE"], "device": ["ios"]}, "url": f"{TARGET}/ios"},
        {"if": {"language": ["fr"]}, "url": "tel:+15555550100"},
    ]
    split = [{"url": url, "weight": 1} for url in variants]
    code = make(stack, rules=rules, split=split, tags=[tag])["code"]

    def location(headers=None):
        return visit(stack, f"/S/{code.upper()}", headers).headers["Location"]

    def stats():
        return stack.get(f"/api/v1/stats?tag={tag}").json()

    assert location({"User-Agent": IPHONE, "CF-IPCountry": "DE"}) == f"{TARGET}/ios"
    assert location({"Accept-Language": "fr-CH,en;q=0.5"}) == "tel:+15555550100"
    location({"Purpose": "prefetch"})
    shared = [location() for _ in range(40)]

    assert set(shared) == variants
    assert eventually(lambda: stats()["clicks"] == 42)
    counted = {row["variant"]: row["clicks"] for row in stats()["by_variant"]}
    assert counted == {url: shared.count(url) for url in variants} | {None: 2}
    assert {"tag": tag, "clicks": 42} in stack.get("/api/v1/stats").json()["by_tag"]
    stack.request("PATCH", f"{LINKS}/{code}", json={"tags": [f"{tag}2"]})
    assert {"tag": f"{tag}2", "clicks": 42} in stack.get("/api/v1/stats").json()["by_tag"]


def test_a_browser_passes_the_password_page(embedded_stack, site, browser_page):
    site.routes["/inside"] = page("Inside")
    link = make(embedded_stack, site.url("/inside"), password="secret")
    browser_page.goto(link["short_url"])

    browser_page.get_by_label("Password").fill("<b>wrong")
    browser_page.keyboard.press("Enter")
    assert browser_page.get_by_role("alert").inner_text() == "That is not the password."
    browser_page.get_by_label("Password").fill("secret")
    browser_page.keyboard.press("Enter")

    browser_page.wait_for_url(site.url("/inside"))
    assert {request.method for request in site.requests} == {"GET"}
