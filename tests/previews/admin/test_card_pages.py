"""The pages of cards lead to the right rows, and a refresh reports on every card it reached."""

import pytest

from moderation.models import DomainRule
from tests.support.asking import card_of, refresh, settle, store_card
from tests.support.sites import image, page, redirect
from tests.support.staff import CARDS, PASSWORD, find, said, take_down


def listed(staff, text):
    return {card.url for card in staff.get(CARDS, {"q": text}).context["cl"].result_list}


def press(staff, url):
    return said(staff.post(f"{CARDS}refresh/", {"url": url}, follow=True))


def test_a_refresh_reports_each_language_that_differs(api, staff, site):
    answers = {"de": page("Alt"), "en": page("Same")}
    site.routes["/"] = lambda request: answers[request.headers["Accept-Language"][:2]]
    for language in ("", "de"):
        card_of(api, site.url(), lang=language)
    answers["de"] = page("Neu")
    assert "In German: Refreshed. Changed: title." in press(staff, site.url())
    answers["de"] = {"status": 500}
    assert "In German: The refresh failed." in press(staff, site.url())


def test_a_refresh_reaches_the_cards_that_redirect_to_the_link(api, staff, site):
    site.routes |= {"/old": redirect("/new"), "/new": page("First")}
    for path in ("/old", "/new"):
        card_of(api, site.url(path))
    assert [card.url for card in find(staff, site.url("/new")).context["redirecting"]] == [
        site.url("/old")
    ]
    site.routes["/new"] = page("Second")
    assert "Also 1 card by redirect: 1 ready." in press(staff, site.url("/new"))
    assert card_of(api, site.url("/old"))["title"] == "Second"
    site.routes["/new"] = page("Third")
    refresh(api, site.url("/new"))
    settle()
    assert card_of(api, site.url("/old"))["title"] == "Third"


def test_a_search_for_a_subdomain_stays_in_it_and_one_for_a_site_follows_redirects(staff):
    hosts = ("blog.mill.example", "de.blog.mill.example", "myblog.mill.example", "mill.example")
    urls = [store_card(f"https://{host}/blog.mill.example/").url for host in hosts]
    leading = store_card("https://short.example/1", urls[3])
    assert listed(staff, "blog.mill.example") == set(urls[:2])
    assert listed(staff, "mill.example") == {*urls, leading.url}


def test_a_card_links_to_the_most_specific_rule(staff):
    rules = [DomainRule.objects.create(domain=d) for d in ("mill.example", "shop.mill.example")]
    assert find(staff, "shop.mill.example/a").context["rule"] == rules[1]
    assert "The rule of mill.example" in find(staff, "blog.mill.example/a").text


def test_signing_in_again_after_a_refresh_leads_back_to_the_card(staff):
    card = store_card("https://mill.example/")
    here = f"{CARDS}{card.key}/change/"
    action = f"{CARDS}refresh/?next={here.replace('/', '%2F')}"
    assert action in staff.get(here).text
    staff.logout()
    login = staff.post(action, {"url": card.url})["Location"]
    back = staff.post(login, {"username": "support", "password": PASSWORD}, follow=True)
    assert back.context["link"].key == card.key
    assert "nothing was done" in said(back)


def test_a_refusal_has_a_way_back(staff):
    refused = staff.get("/admin/auth/user/")
    assert refused.status_code == 403
    assert 'href="/admin/">Back to the support desk' in refused.text


def test_the_page_of_a_sensitive_cards_image_blurs_it(api, staff, site):
    adult = '<meta name="rating" content="adult">'
    site.routes |= {"/a": page("A", "/1", head=adult), "/b": page("B", "/2"), "*": image()}
    pages = [find(staff, card_of(api, site.url(path))["image"]["url"]) for path in ("/a", "/b")]
    assert ['class="sensitive"' in each.text for each in pages] == [True, False]


@pytest.mark.parametrize(
    ("terms", "taken_down", "opened"),
    [
        ({}, "/a", "/a"),
        ({"fallback_url": "https://mill.example/b", "enabled": False}, "/b", "/b"),
        ({"password": "open sesame"}, "/other", "/a"),
        ({"enabled": False}, "/other", "/a"),
    ],
)
def test_a_short_link_that_keeps_visitors_away_opens_its_target(
    api, staff, terms, taken_down, opened
):
    made = api.post("/api/v1/links", {"url": "https://mill.example/a"} | terms).json()
    take_down(staff, f"https://mill.example{taken_down}")
    shown = find(staff, made["short_url"])
    assert shown.context["link"].url == f"https://mill.example{opened}"
    assert "stopped, closed or protected" in said(shown)


def test_a_short_link_without_a_page_says_so_and_one_that_is_down_can_be_restored(api, staff):
    short_url = api.post("/api/v1/links", {"url": "mailto:a@mill.example"}).json()["short_url"]
    for address in (short_url, f"{short_url}x"):
        assert "It leads to no web page." in said(find(staff, address))
    take_down(staff, short_url)
    assert [each.target for each in find(staff, short_url).context["takedowns"]] == [short_url]


def test_a_cards_history_has_the_takedown_of_its_picture(api, staff, site):
    site.routes |= {"/": page("Mill", "/a"), "/a": image()}
    card_of(api, site.url())
    take_down(staff, site.url("/a"))
    assert [entry.subject for entry in find(staff, site.url()).context["trail"]] == [site.url("/a")]
