from datetime import timedelta

from django.db.models import F

from previews.models import Card, DomainHealth
from previews.upkeep import domain_health
from tests.support.asking import card_of
from tests.support.sites import eventually, image, page, redirect


def row_after(site, fetches):
    def flushed():
        domain_health.flush()
        return DomainHealth.objects.filter(domain=site.address, fetches=fetches).first()

    return eventually(flushed)


def test_fetches_add_up_under_the_site_where_they_ended(api, staff, make_site, settings):
    broken = '<script type="application/ld+json">{"@type": "Article", </script>'
    site = make_site({"/logo": image(), "/gone": {"status": 404}, "*": page(image="{origin}/logo")})
    site.routes["/broken"] = page(head=broken)
    shortener = make_site({"*": redirect(site.url("/1"))})
    card_of(api, shortener.url())
    assert row_after(site, 1).redirected == 1
    for path in ("/1", "/2", "/gone", "/broken"):
        card_of(api, site.url(path))

    row = row_after(site, 5)
    assert (row.reasons, row.redirected, row.malformed, row.repeats) == ({"http_error": 1}, 1, 1, 1)
    assert row.milliseconds > 0
    shown = staff.get("/admin/previews/domainhealth/", {"q": site.url()}).text
    assert "The site answered with an error: 20%" in shown

    settings.LINKCARD_HEALTH_DAYS = 3
    DomainHealth.objects.update(day=F("day") - timedelta(days=3))
    assert domain_health.sweep() == 0
    DomainHealth.objects.update(day=F("day") - timedelta(days=1))
    domain_health.sweep()
    assert not DomainHealth.objects.exists()


def test_noting_a_fetch_costs_no_query(api, site, django_assert_num_queries):
    site.routes["/"] = page()
    card_of(api, site.url())
    card = Card.objects.get()
    with django_assert_num_queries(0):
        domain_health.note(card)
