"""A takedown or restore says what it covers beforehand, and afterwards what came of it."""

from datetime import timedelta

import pytest
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from moderation.models import AuditEntry, Report, Takedown
from previews.models import Card
from tests.support.asking import card_of, store_card
from tests.support.sites import image, page, redirect
from tests.support.staff import CARDS, TAKE_DOWN, act, find, said, take_down

STORY = "https://www.mill.example/story/"
REPORTS = "/admin/moderation/report/"


def reason(api, url):
    return card_of(api, url, fetch=False)["reason"]


def covered(response):
    return " ".join(LexborHTMLParser(response.text).css_first("#covered").text().split())


def report(api, url):
    api.post("/api/v1/reports", {"url": url, "reason": "A scam"})
    return Report.objects.latest("id")


@pytest.mark.parametrize(
    "text",
    [
        f"{STORY} is phishing",
        f"{STORY}.",
        f"{STORY},",
        "Seen at hxxps://www.mill[.]example/story/ today",
        f"Please see [this story]({STORY}).",
    ],
)
def test_a_pasted_link_opens_its_card_and_takes_it_down(api, staff, text):
    card = store_card(STORY)
    assert find(staff, text).context["link"].key == card.key
    assert list(staff.get(CARDS, {"q": text}).context["cl"].result_list) == [card]
    assert said(take_down(staff, text)) == f"Took down {STORY}. Stopped: 1 card."
    assert reason(api, STORY) == "abuse"


def test_a_bare_host_and_a_link_that_really_ends_in_a_dot_are_found(api, staff):
    app, dotted = store_card("https://mill.app/"), store_card("https://mill.example/Acme_Inc.")
    assert find(staff, "What about mill.app?").context["link"].key == app.key
    assert find(staff, dotted.url).context["link"].key == dotted.key
    store_card("https://mill.example/Acme_Inc")
    take_down(staff, **act(staff, CARDS, "take_down", [dotted]).context["form"].initial)
    assert Takedown.objects.get().target == dotted.url


def test_two_links_on_a_line_both_go_and_a_bare_site_gets_a_warning(api, staff):
    urls = [store_card(f"https://mill.example/{n}").url for n in range(3)]
    assert "Stopped: 2 cards." in said(take_down(staff, " ".join(urls[:2])))
    response = take_down(staff, "mill.example")
    assert "covers no stored card" in said(response)
    assert "only the front page" in said(response)
    assert [message.level_tag for message in response.context["messages"]] == ["warning"]
    assert [reason(api, url) for url in urls] == ["abuse", "abuse", None]


def test_the_form_shows_what_is_covered_before_anything_goes(api, staff, site, make_site):
    site.routes |= {"/": page("Scam", "/a"), "/a": image()}
    shortener = make_site({"/": redirect(site.url())})
    for url in (site.url(), shortener.url()):
        card_of(api, url)
    short = api.post("/api/v1/links", {"url": site.url()}).json()["short_url"]
    form = staff.get(TAKE_DOWN, {"addresses": site.url("/typo")})
    assert "This covers no stored card or short link" in covered(form)

    changed = take_down(staff, site.address, "domain", shown=form.context["shown"])
    assert "Nothing is down yet" in changed.text
    assert "2 stored cards, 1 image and 1 short link" in covered(changed)
    assert shortener.url() in covered(changed)
    assert short in covered(changed)
    assert not Takedown.objects.exists()
    done = take_down(staff, site.address, "domain", shown=changed.context["shown"])
    assert "Stopped: 2 cards, 1 image and 1 short link." in said(done)


def test_a_short_link_counts_if_its_target_redirects_to_what_goes(api, staff, site, make_site):
    site.routes["/"] = page()
    shortener = make_site({"/": redirect(site.url())})
    card_of(api, shortener.url())
    api.post("/api/v1/links", {"url": shortener.url()})
    api.post("/api/v1/links", {"url": STORY, "fallback_url": site.url()})
    told = said(take_down(staff, site.url()))
    assert "Stopped: 1 card, 1 further short link target and 1 short link." in told


def test_a_report_takes_down_the_card_that_it_opens(api, staff):
    store_card(STORY)
    filed = report(api, "https://mill.example/story")
    own_page = staff.get(f"{REPORTS}{filed.pk}/change/")
    buttons = LexborHTMLParser(own_page.text).css("button[name=action]")
    assert [button.attributes["value"] for button in buttons] == ["take_down", "dismiss"]
    form = act(staff, REPORTS, "take_down", [filed]).context["form"].initial
    assert "Stopped: 1 card. Closed 1 report." in said(take_down(staff, **form))
    assert reason(api, STORY) == "abuse"


def test_a_report_on_what_is_down_does_not_wait(api, staff):
    first, second = (store_card(f"https://short.example/{n}", f"{STORY}{n}") for n in "12")
    before, marked = report(api, first.url), report(api, second.url)
    take_down(staff, f"{STORY}1")
    api.post("/api/v1/takedowns", {"url": f"{STORY}2", "note": "x"})
    before.refresh_from_db()
    after = [report(api, url) for url in (f"{STORY}1", first.url)]
    assert {each.state for each in (before, *after)} == {"taken_down"}
    assert "Already down" in staff.get(f"{REPORTS}{marked.pk}/change/").text


def test_what_is_down_keeps_its_category_unless_that_is_asked_for(api, staff):
    urls = [STORY, store_card("https://short.example/1", STORY).url, store_card(f"{STORY}b").url]
    store_card(STORY)
    take_down(staff, STORY, category="phishing")
    told = said(take_down(staff, "\n".join(urls), category="other", note="Ticket 8"))
    assert "Unchanged, and down as phishing: 2 cards." in told
    assert [reason(api, url) for url in urls] == ["phishing", "phishing", "other"]
    assert "Phishing: Ticket 8" in AuditEntry.objects.filter(subject=STORY).latest("id").note
    told = said(take_down(staff, STORY, category="legal", replaces="on"))
    assert "Changed from phishing to legal request: 1 card." in told


def test_a_takedown_may_end(api, staff):
    assert "must be in the future" in take_down(staff, STORY, expires_at="2020-01-01T00:00").text
    end = (timezone.now() + timedelta(days=2)).replace(second=0, microsecond=0)
    assert f"until {end:%F %R} UTC" in said(take_down(staff, STORY, expires_at=f"{end:%FT%R}"))
    take_down(staff, STORY, note="Again")
    assert Takedown.objects.get().expires_at == end


def test_a_restore_under_a_sites_takedown_warns_and_the_history_shows_both(api, staff):
    store_card(STORY)
    take_down(staff, "mill.example", "domain")
    assert "Took down the site mill.example" in find(staff, STORY).text
    take_down(staff, STORY)
    own = Takedown.objects.filter(reach="url")
    told = said(act(staff, "/admin/moderation/takedown/", "restore", own))
    assert "Restored" not in told
    assert "Still down, by the wider takedown of the site mill.example: 1 card." in told
    assert len(find(staff, STORY).context["trail"]) == 3
    told = said(act(staff, "/admin/moderation/takedown/", "restore", Takedown.objects.all()))
    assert told == "Restored the site mill.example. Served again: 1 card."


def test_a_picture_that_is_down_is_said_to_be_so_everywhere(api, staff, site):
    site.routes |= {"/": page("Mill", "/a"), "/a": image()}
    card_of(api, site.url())
    picture = site.url("/a")
    assert "Stopped: 1 image." in said(take_down(staff, picture))
    assert "Taken down" in staff.get("/admin/imaging/image/", {"q": picture}).text
    assert "It is taken down." in find(staff, site.url()).text
    opened = find(staff, report(api, picture).url)
    assert opened.context["original"].source == picture
    assert "Ticket 7" in opened.text
    form = {"url": site.url(), "image_url": picture}
    assert "It is taken down." in said(
        staff.post("/admin/previews/override/add/", form, follow=True)
    )
    assert "It is taken down" in staff.get("/admin/previews/override/").text


def test_a_refresh_of_what_is_down_is_not_recorded(api, staff):
    store_card(STORY)
    store_card(f"{STORY}b")
    take_down(staff, STORY, "prefix")
    assert said(act(staff, CARDS, "refresh", Card.objects.all())) == "Refreshed: 2 taken down."
    api.post("/api/v1/preview/refresh", {"url": STORY})
    assert not AuditEntry.objects.filter(action="refresh").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_a_short_link_is_down_while_its_address_or_its_target_is(api, staff, order):
    short_url = api.post("/api/v1/links", {"url": STORY}).json()["short_url"]
    first, second = [short_url, STORY][::order]
    assert "Stopped: 1 short link." in said(take_down(staff, first))
    assert "Unchanged, and down as abuse: 1 short link." in said(take_down(staff, second))
    ended = Takedown.objects.filter(target=first)
    told = said(act(staff, "/admin/moderation/takedown/", "restore", ended))
    assert "Served again" not in told
    assert f"Still down, by the takedown of {second}: 1 short link." in told
    assert reason(api, short_url) == "abuse"
