"""Forms show what is stored, and a stale one never overwrites in silence."""

from moderation.models import AuditEntry, DomainRule
from previews.models import Override
from tests.support.asking import card_of, store_card
from tests.support.sites import image, page
from tests.support.staff import CARDS, find, said

ADD = "/admin/previews/override/add/"
STORY = "http://mill.example/story"


def opened(staff, path, **query):
    """The path that a form posts to, and its values."""
    response = staff.get(path, query, follow=True)
    form = response.context["form" if "override" in path else "adminform"]
    values = {field.name: field.value() for field in getattr(form, "form", form)}
    return response.request["PATH_INFO"], {k: v for k, v in values.items() if v is not None}


def save(staff, form, **changes):
    return staff.post(form[0], form[1] | changes, follow=True)


def stored():
    return list(Override.objects.order_by("id").values_list("url", "title", "description"))


def test_adding_a_second_override_keeps_the_first_ones_values(staff):
    blank = opened(staff, ADD, url=STORY)
    save(staff, blank, title="First")
    assert opened(staff, ADD, url=STORY)[1]["title"] == "First"
    save(staff, blank, description="Second")
    refused = save(staff, blank, title="Third")
    assert "has an override, which sets the title to “First”" in refused.text
    assert stored() == [(STORY, "First", "Second")]
    save(staff, blank, title="Third", snapshot=refused.context["form"]["snapshot"].value())
    assert stored() == [(STORY, "Third", "Second")]


def test_two_people_with_the_form_open_keep_each_others_edits(staff):
    staff.post(ADD, {"url": STORY, "title": "Old", "description": "Old"})
    form = opened(staff, ADD, url=STORY)
    save(staff, form, title="Hers")
    save(staff, form, description="His")
    assert "somebody else has changed the title to “Hers”" in save(staff, form, title="His").text
    assert stored() == [(STORY, "Hers", "His")]


def test_an_override_shows_under_the_other_scheme_and_behind_a_redirect(staff):
    own, leading = store_card(STORY), store_card("https://short.example/1", STORY)
    form = {"url": STORY.replace("http:", "https:"), "title": "Right"}
    assert "Users see it on 2 cards" in said(staff.post(ADD, form, follow=True))
    assert staff.get(CARDS).text.count("Overridden") == 2
    for card in (own, leading):
        assert "Overridden" in find(staff, card.url).text
        assert opened(staff, ADD, url=card.url)[1]["title"] == "Right"
    inherited = opened(staff, ADD, url=leading.url)
    assert "still applies" in said(save(staff, inherited, title=""))
    staff.post(ADD, {"url": leading.url, "description": "Its own"})
    assert stored() == [(form["url"], "Right", ""), (leading.url, "Right", "Its own")]


def test_editing_the_link_moves_the_override_but_not_onto_another(staff):
    for path in "ab":
        staff.post(ADD, {"url": f"{STORY}/{path}", "title": path})
    form = opened(staff, ADD, url=f"{STORY}/a")
    assert "That link has an override" in save(staff, form, url=f"{STORY}/b").text
    assert "No card that users get shows it" in said(save(staff, form, url=f"{STORY}/c"))
    assert stored() == [(f"{STORY}/c", "a", ""), (f"{STORY}/b", "b", "")]


def test_a_refresh_brings_an_overrides_replaced_picture(api, staff, site):
    site.routes |= {"/": page(), "/a": image(800, 400)}
    card_of(api, site.url())
    staff.post(ADD, {"url": site.url(), "image_url": site.url("/a")}, follow=True)
    site.routes["/a"] = image(600, 400)
    told = said(staff.post(f"{CARDS}refresh/", {"url": site.url()}, follow=True))
    assert told == "Refreshed. Changed: image."
    assert card_of(api, site.url())["image"]["width"] == 600


def test_a_stale_rule_keeps_a_colleagues_edit(staff):
    rule = DomainRule.objects.create(domain="mill.example", concurrency=2)
    form = opened(staff, f"/admin/moderation/domainrule/{rule.pk}/change/")
    save(staff, form, concurrency=3)
    save(staff, form, lifetime="2 hours")
    assert AuditEntry.objects.latest("id").note == "Lifetime: 2:00:00"
    assert "changed the concurrency to “3”" in save(staff, form, concurrency=4).text
    rule.refresh_from_db()
    assert (rule.concurrency, rule.lifetime.seconds) == (3, 7200)


def test_a_rule_for_a_public_suffix_is_refused(staff):
    response = staff.post("/admin/moderation/domainrule/add/", {"domain": "com"})
    assert "shared by many unrelated sites" in response.text
