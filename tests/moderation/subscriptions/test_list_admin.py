import html
import re

import pytest
from django.contrib.auth.models import User

from moderation import blocklist, change_feed
from moderation.models import AuditEntry, Exemption, Subscription
from moderation.subscriptions import metrics, syncing
from moderation.subscriptions.parsing import BadList
from tests.support.asking import card_of
from tests.support.sites import page, redirect
from tests.support.staff import find, said, take_down

LISTS = "/admin/moderation/subscription/"
EXEMPTIONS = "/admin/moderation/exemption/"


@pytest.fixture
def operator(api, admin_client):
    return admin_client


def form(source, **fields):
    return {"name": "feed", "source": source, "category": "malware", "interval": "2h"} | fields


def test_an_operator_subscribes_sees_a_failure_and_unsubscribes(operator, site, monkeypatch):
    site.routes["/"] = {"body": "a.example\ncom\n"}
    operator.post(f"{LISTS}add/", form(site.url("/?key=secret")))
    assert "Not synced yet" in operator.get(LISTS).text
    [feed] = syncing.due()
    assert not list(syncing.due())
    syncing.sync(feed)
    site.routes["/"] = {"status": 500}
    with pytest.raises(BadList):
        syncing.sync(feed)
    shown = operator.get(LISTS).text
    assert all(text in shown for text in ("Failing", "status 500", "1 public suffix", "in force"))
    assert "status 500" in operator.get("/admin/").text
    monkeypatch.setattr(change_feed.follower, "has_started", True)
    assert [each.samples[0].value for each in metrics.collect()] == [1, 1, 0]

    operator.post(f"{LISTS}{feed.pk}/change/", form(feed.source, category="abuse"))
    assert blocklist.find(["a.example/"]).category == "abuse"
    operator.post(f"{LISTS}{feed.pk}/delete/", {"post": "yes"})
    assert not blocklist.find(["a.example/"])
    assert AuditEntry.objects.count() == 3
    assert "secret" not in str(AuditEntry.objects.values())


def test_the_admin_reads_no_file_and_support_sees_no_key(operator, settings):
    for source in ("/etc/hosts", "file:///etc/hosts"):
        assert "Give a URL" in operator.post(f"{LISTS}add/", form(source)).text
    feed = Subscription.objects.create(name="feed", source="https://lists.example/secret/a.csv")
    support = User.objects.create_user("sam", is_staff=True)
    support.groups.add(support.groups.model.objects.get(name="Support"))
    operator.force_login(support)
    shown = operator.get(f"{LISTS}{feed.pk}/change/").text
    assert "lists.example" in shown
    assert "secret" not in shown


def test_a_cards_page_names_the_list_and_exempts_the_listed_hop(api, staff, site, subscribe):
    listed = site.url("/b%C3%A4d%20one")
    site.routes |= {"/": redirect(listed), "*": page()}
    subscribe(listed)
    assert card_of(api, site.url())["status"] == "removed"
    shown = find(staff, site.url()).text
    assert "on the block list <bdi>feed" in shown

    address = html.unescape(re.search(r'href="([^"]+)">Exempt this link', shown)[1])
    target = staff.get(address).context["adminform"].form["target"].value()
    done = staff.post(address, {"target": target, "reach": "url", "note": "Fine"}, follow=True)
    assert "The list feed no longer blocks it" in said(done)
    assert "on the block list" not in done.text
    assert card_of(api, site.url())["status"] == "ready"
    again = staff.post(address, {"target": listed, "reach": "url", "note": "Again"})
    assert "exempt already" in again.text

    staff.post(f"{EXEMPTIONS}{Exemption.objects.get().pk}/delete/", {"post": "yes"})
    assert card_of(api, site.url())["status"] == "removed"


def test_a_sites_exemption_is_in_the_history_of_its_links(staff, subscribe):
    subscribe("bad.example")
    assert find(staff, "bad.example/a").context["state"].label == "On the block list feed"
    staff.post(f"{EXEMPTIONS}add/", {"target": "bad.example", "reach": "domain", "note": "Fine"})
    assert [entry.subject for entry in find(staff, "bad.example/a").context["trail"]] == [
        "bad.example"
    ]


def test_taking_down_what_is_listed_says_that_it_outlasts_the_list(api, staff, subscribe):
    subscribe("bad.example")
    added = "Added a takedown of https://bad.example/a, which holds by itself."
    assert added in said(take_down(staff, "https://bad.example/a"))
    assert added not in said(take_down(staff, "https://bad.example/a"))
    subscribe("other.example")
    assert card_of(api, "https://bad.example/a")["reason"] == "phishing"
