"""A link stops when its target's card shows a redirect to something that is blocked."""

import importlib

import pytest
from django.apps import apps

from backends import current
from moderation import audit, targets
from previews import erasing
from previews.models import Card
from shortlinks import tasks
from shortlinks.models import LinkTarget, ShortLink
from tests.support.asking import card_of, refresh
from tests.support.sites import eventually, page, redirect
from tests.support.staff import command


@pytest.fixture
def hop(site, make_site):
    """`site` redirects /via through /hop of this site to its /end."""
    other = make_site({"/hop": redirect("/end"), "/end": page()})
    site.routes |= {"/via": redirect(other.url("/hop")), "*": page()}
    return other


def settle():
    """Links get a card's redirects just after its row does, before its slot is freed."""
    assert eventually(lambda: not any(current.queues().backlog()[:2]))


def preview(api, url):
    card_of(api, url)
    settle()


def shorten(api, url, **settings):
    response = api.post("/api/v1/links", {"url": url, **settings})
    assert response.status_code == 201, response.content
    return response.json()


def take_down(api, url):
    return api.post("/api/v1/takedowns", {"url": url, "note": "x", "category": "malware"}).json()


def status(api, link, **headers):
    return api.get(link["short_url"], headers=headers).status_code


@pytest.mark.parametrize(
    "order", ["link card down", "card link down", "card down link", "down link card"]
)
def test_it_stops_in_whatever_order_things_happen(api, site, hop, order):
    for step in order.split():
        if step == "link":
            link = shorten(api, site.url("/via?utm_source=mail"))
            status(api, link)  # Caches it.
        elif step == "card":
            preview(api, site.url("/via"))
        else:
            takedown = take_down(api, hop.url("/hop"))
    assert status(api, link) == 410
    assert ShortLink.objects.get().state == "taken_down"
    assert card_of(api, link["short_url"])["reason"] == "malware"
    api.delete(f"/api/v1/takedowns/{takedown['id']}")
    assert status(api, link) == 302


def test_a_later_list_stops_it_though_the_card_is_gone(api, site, hop, tmp_path):
    link = shorten(api, site.url("/via"))
    preview(api, site.url("/via"))
    Card.objects.all().delete()
    (tmp_path / "list").write_text(hop.url("/end"))
    command("block_list", "add", "feed", tmp_path / "list")
    command("block_list", "sync")
    assert status(api, link) == 410


def test_each_target_of_a_link_is_judged_by_itself(api, site, hop):
    via, fine = site.url("/via"), site.url("/fine")
    ruled = shorten(api, fine, rules=[{"if": {"language": ["de"]}, "url": via}])
    split = shorten(api, fine, split=[{"url": via, "weight": 1}])
    closed = shorten(api, fine, enabled=False, fallback_url=via)
    preview(api, via)
    take_down(api, hop.url("/end"))
    assert [status(api, ruled, accept_language=each) for each in ("de", "en")] == [410, 302]
    assert (status(api, split), status(api, closed)) == (410, 410)


def test_an_edit_a_refresh_and_an_erasure_drop_the_redirects(api, site, hop):
    def redirects():
        return [spot for found in ShortLink.objects.get().redirects.values() for spot in found]

    via = site.url("/via")
    path = f"/api/v1/links/{shorten(api, via)['code']}"
    preview(api, via)
    api.patch(path, {"url": site.url("/fine")})
    assert ShortLink.objects.get().redirects is None
    api.patch(path, {"url": via})
    assert redirects() == [f"{hop.host}:{hop.port}/{name}" for name in ("end", "hop")]

    erasing.erase(targets.of_link(hop.url("/hop")), audit.shell_user())
    assert redirects() == [f"{hop.host}:{hop.port}/end"]
    site.routes["/via"] = page()
    refresh(api, via)
    settle()
    assert ShortLink.objects.get().redirects is None
    api.delete(path)
    assert not LinkTarget.objects.exists()


@pytest.mark.parametrize("is_on", [False, True])
def test_only_the_setting_has_new_targets_fetched(api, site, hop, settings, is_on):
    settings.LINKCARD_CHECK_LINK_TARGETS = is_on
    take_down(api, hop.url("/hop"))
    link = shorten(api, site.url("/via"), fallback_url=site.url("/fallback"))
    assert not site.requests
    for _ in range(2):
        tasks.check_link_targets()
        settle()
    assert [site.hits(path) for path in ("/via", "/fallback")] == [is_on, is_on]
    assert eventually(lambda: status(api, link) == (410 if is_on else 302))
    assert not hop.requests


def test_the_migration_indexes_existing_links(api, site, hop):
    shorten(api, site.url("/fine"), split=[{"url": site.url("/via"), "weight": 1}])
    preview(api, site.url("/via"))

    def stored():
        return ShortLink.objects.get().redirects, set(LinkTarget.objects.values_list("url_key"))

    before = stored()
    for card in Card.objects.all():
        card.save()  # In full, as cards were stored at the time of the migration.
    LinkTarget.objects.all().delete()
    ShortLink.objects.update(redirects=None)
    importlib.import_module("shortlinks.migrations.0006_index_link_targets").index_targets(
        apps, None
    )
    assert stored() == before
    assert before[0]


def test_the_running_service_stops_it_in_every_process(stack, site, hop):
    link = stack.post("/api/v1/links", {"url": site.url("/via")}).json()
    stack.card(site.url("/via"))

    def statuses():
        return {stack.get(f"/s/{link['code']}", base=base).status_code for base in stack.bases}

    assert statuses() == {302}
    stack.post("/api/v1/takedowns", {"domain": hop.host, "note": "x"})
    assert eventually(lambda: statuses() == {410})
