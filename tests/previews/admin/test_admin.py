"""What a member of Support does with cards."""

import pytest

from moderation.models import AuditEntry, Report, Takedown
from previews.models import Card, Override
from tests.support.asking import card_of, refresh
from tests.support.sites import image, page, redirect
from tests.support.staff import CARDS, TAKE_DOWN, act, find, said, take_down


def test_any_spelling_finds_the_card(api, staff, site):
    site.routes["*"] = page("The one")
    card_of(api, site.url("/a?x=1&y=2"))
    bare = site.url("/a").removeprefix("http://")
    for pasted in (
        f"  HTTP://{bare}?y=2&utm_source=mail&x=1#top ",
        f"<https://{bare}/?x=1&y=2>",
        f"{bare}?x=1&y=2",
        f"Please look at http://{bare}?x=1&y=2, it is wrong.",
    ):
        assert "The one" in find(staff, pasted).text, pasted
    assert "another link" in said(find(staff, site.url("/a/?x=1&y=2")))
    assert "No card yet" in find(staff, site.url("/b")).text
    assert "Only http and https" in find(staff, "ftp://a.example").text
    assert len(site.requests) == 1


def test_the_page_explains_a_failure_and_shows_redirects_and_layers(api, staff, site):
    site.routes |= {"/old": redirect("/new"), "/new": page("Moved", twitter_site="@mill")}
    for path in ("/old", "/gone"):
        card_of(api, site.url(path))
    assert "The site answered with an error (404)" in find(staff, site.url("/gone")).text
    shown = find(staff, site.url("/old")).text
    for fact in (site.url("/new"), "Open Graph tag", "@mill", "There is no og:image tag."):
        assert fact in shown


def test_a_refresh_says_what_came_of_it_and_reaches_every_language(api, staff, site):
    def press():
        return said(staff.post(f"{CARDS}refresh/", {"url": site.url()}, follow=True))

    site.routes["/"] = page("Old")
    assert "has a card now" in press()
    card_of(api, site.url(), lang="de")
    site.routes["/"] = page("New")
    assert press() == "Refreshed. Changed: title."
    assert card_of(api, site.url(), lang="de")["title"] == "New"
    site.routes["/"] = {"status": 500}
    assert "(500). Users still get the last good card." in press()


def test_cards_are_refreshed_taken_down_and_restored_in_bulk(api, staff, site):
    site.routes["*"] = page()
    urls = [site.url(f"/{n}") for n in range(3)]
    for url in urls:
        card_of(api, url)
    site.routes["/2"] = {"status": 404}
    assert "2 ready; 1 failed" in said(act(staff, CARDS, "refresh", Card.objects.all()))

    form = act(staff, CARDS, "take_down", Card.objects.all()).context["form"].initial
    assert "This field is required" in take_down(staff, form["addresses"], note="").text
    assert "ftp://x: Only http" in take_down(staff, form["addresses"] + "\nftp://x").text
    assert not Takedown.objects.exists()
    assert take_down(staff, **form).request["PATH_INFO"] == CARDS
    assert {card_of(api, url)["status"] for url in urls} == {"removed"}

    take_down(staff, site.url("/2"), "prefix", next="//elsewhere.example/")
    assert "wider takedown" in said(act(staff, CARDS, "restore", Card.objects.all()))
    assert [card_of(api, url)["status"] for url in urls] == ["ready", "ready", "removed"]
    assert set(AuditEntry.objects.values_list("actor", "via")) == {("support", "admin")}


def test_only_staff_see_what_a_removed_card_was(api, staff, site):
    site.routes |= {"/": page("Secret", "/a"), "/a": image()}
    public = card_of(api, site.url())["image"]["url"]
    take_down(staff, site.url())
    shown = find(staff, site.url())
    private = f"/admin/imaging/image/{shown.context['picture'].key}/copy/"
    assert "Secret" not in shown.context["drawn"]
    assert all(each in shown.context["drawn_as_it_was"] for each in ("Secret", private))
    assert (api.get(public).status_code, api.get(private).status_code) == (410, 302)
    copy = staff.get(private)
    assert (copy.content[8:12], "no-store" in copy["Cache-Control"]) == (b"WEBP", True)
    assert find(staff, public).context["original"].source == site.url("/a")


def test_an_override_survives_a_refresh_until_it_is_emptied(api, staff, site):
    site.routes |= {"/": page("Wrong", description="Kept"), "/better": image(800, 400)}
    card_of(api, site.url())
    form = {"url": site.url(), "title": "Right", "image_url": site.url("/better")}
    assert "Saved." in said(staff.post("/admin/previews/override/add/", form, follow=True))
    card = refresh(api, site.url()).json()
    assert (card["title"], card["description"], card["image"]["width"]) == ("Right", "Kept", 800)

    path = f"/admin/previews/override/{Override.objects.get().pk}/change/"
    broken = staff.post(path, form | {"image_url": site.url("/missing")}, follow=True)
    assert "could not be fetched" in said(broken)
    staff.post(path, {"url": site.url()})
    assert card_of(api, site.url())["title"] == "Wrong"
    assert list(AuditEntry.objects.order_by("id").values_list("action", flat=True)) == [
        *("override", "refresh", "override", "end_override")
    ]


def test_the_queue_of_reports_empties_by_dismissing_and_taking_down(api, staff):
    path = "/admin/moderation/report/"
    for name in "ab":
        api.post("/api/v1/reports", {"url": f"{name}.example/x", "reason": f"Scam {name}"})
    assert "Reports waiting: 2" in staff.get("/admin/").text
    first, second = Report.objects.order_by("id")
    assert said(act(staff, path, "dismiss", [first])) == "Dismissed 1 report."
    take_down(staff, **act(staff, path, "take_down", [second]).context["form"].initial)
    assert "Scam" not in staff.get(path).text
    assert staff.get(path, {"state": "all"}).text.count("Scam") == 2


@pytest.mark.parametrize(
    "path",
    [
        f"{CARDS}refresh/",
        TAKE_DOWN,
        "/admin/previews/override/add/",
        "/admin/moderation/takedown/1/restore/",
        f"{CARDS}find/",
        "/admin/imaging/image/a/copy/",
    ],
)
def test_staff_outside_the_group_may_do_nothing(client, django_user_model, path):
    client.force_login(django_user_model.objects.create(username="other", is_staff=True))
    assert client.post(path, {"url": "a.example"}).status_code == 403
