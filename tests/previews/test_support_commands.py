from contextlib import nullcontext

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection

from backends.process import background, embedded
from imaging.models import Image
from moderation import targets
from moderation.models import AuditEntry, Takedown
from previews import bulk_fetch, erasing
from previews.models import Card
from previews.upkeep import domain_health
from tests.support.asking import age_cards, card_of, preview, settle
from tests.support.sites import image, page, redirect
from tests.support.staff import command


@pytest.fixture(autouse=True)
def _with_the_tests_worker(monkeypatch):
    monkeypatch.setattr(embedded, "workers", nullcontext)
    monkeypatch.setattr(background, "running", nullcontext)


def everything_stored():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names()
        rows = {table: cursor.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables}
    return "\n".join(f"{table}: {row}" for table in tables for row in rows[table])


def test_takedown_and_restore_say_what_they_do(api, site):
    site.routes["*"] = page()
    card_of(api, site.url("/a"))
    domain = ("--domain", site.url("/a"))
    assert "covers 1 stored card." in command("takedown", *domain, "--note", "x", "--dry-run")
    for wrong in ((*domain,), (*domain, "--note", " "), ("--domain", "org", "--note", "x")):
        with pytest.raises(CommandError, match=r"note|unrelated"):
            command("takedown", *wrong)
    assert not Takedown.objects.exists()

    assert "Took down" in command("takedown", *domain, "--note", "x", "--category", "Legal")
    assert "Already" in command("takedown", *domain, "--note", "x")
    with pytest.raises(CommandError, match=f"restore --domain {site.address}"):
        command("restore", site.url("/a"))
    assert "Would restore" in command("restore", *domain, "--dry-run")
    assert card_of(api, site.url("/a"))["reason"] == "legal"
    assert "Restored" in command("restore", *domain)
    assert "no takedown" in command("restore", *domain)


def test_commands_read_pasted_text_and_say_what_changed(api, site):
    site.routes |= {"/old": redirect("/new"), "/new": page()}
    card_of(api, site.url("/old"))
    text = f"Please see {site.url('/new')}, thanks."
    assert "2 ready" in command("refresh", text)
    with pytest.raises(CommandError, match="There are 2 links"):
        command("takedown", f"{text} {site.url()}", "--note", "x")
    assert "spelt almost alike" in command("takedown", site.url("/new/"), "--note", "x")
    assert "Stopped: 2 cards." in command("takedown", text, "--note", "x", "--until", "2999-01-01")
    assert Takedown.objects.latest("id").expires_at.year == 2999
    assert "Served again: 2 cards." in command("restore", text)


def test_refresh_reaches_a_prefix_in_every_language_and_through_redirects(api, make_site):
    site = make_site({"*": page("Old")})
    shortener = make_site({"*": redirect(site.url("/news/1"))})
    asked = [(site.url("/news/1"), "de"), (shortener.url(), ""), (site.url("/shop"), "")]
    for url, lang in asked:
        card_of(api, url, lang=lang)
    site.routes["*"] = page("New")
    assert "Would refresh 2" in command("refresh", "--prefix", site.url("/news/"), "--dry-run")
    assert "2 ready" in command("refresh", "--prefix", site.url("/news/"))
    assert [card_of(api, url, lang=lang)["title"] for url, lang in asked] == ["New", "New", "Old"]
    command("refresh", site.url("/shop#top").replace("http:", "https:"))
    assert card_of(api, site.url("/shop"))["title"] == "New"


def test_warm_stays_within_a_small_queue_and_sums_up(api, site, settings, tmp_path):
    settings.LINKCARD_QUEUE_SIZE = 8
    site.routes |= {"*": page(), "/0": {"status": 404}}
    command("takedown", site.url("/1"), "--note", "x")
    lines = [*(site.url(f"/{n}") for n in range(40)), site.url("/5#again"), "oops"]
    (file := tmp_path / "links.txt").write_text("\r\n".join(lines), "utf-16")
    assert "Would warm 40 links" in command("warm", file, "--dry-run")
    assert not site.requests

    printed = command("warm", file)
    for part in ("line 42, 'oops'", "1 repeat", "38 ready", "1 taken down", "1 failed: The site"):
        assert part in printed
    assert "38 ready" in command("warm", file)
    assert len(site.requests) == 39


def test_warm_gives_up_on_a_site_that_stands_still(api, site, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk_fetch, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(bulk_fetch, "WINDOW_OF_A_DOMAIN", 1)
    site.routes["*"] = page() | {"delay": 0.5}
    (file := tmp_path / "links.txt").write_text("\n".join(site.url(f"/{n}") for n in range(3)))
    with pytest.raises(CommandError, match="Gave up waiting for 3 links"):
        command("warm", file)
    settle()


def test_sweep_counts_before_it_removes(api, site):
    site.routes["*"] = page()
    card_of(api, site.url())
    age_cards(days=8)
    assert "Would sweep 1 unused card" in command("sweep", "--dry-run")
    assert "Swept 1 unused card" in command("sweep")
    assert not Card.objects.exists()


@pytest.fixture
def person(api, staff, make_site):
    """A site with a page about a person, of which there is every kind of trace."""
    icon = '<link rel="icon" href="/icon">'
    site = make_site({"/photo": image(), "/shared": image(), "/icon": image(64, 64, "PNG")})
    site.routes |= {
        "/odile": page("Odile", "/photo", head=icon),
        "/odile/cv": page("Odile", "/shared"),
    }
    site.routes["/other"] = page("Other", "/shared", head=icon)
    url = site.url("/odile")
    site.shortener = make_site({"*": redirect(url)})
    site.card = card_of(api, url)
    card_of(api, url, lang="de"), card_of(api, site.shortener.url()), card_of(api, f"{url}/cv")
    api.post("/api/v1/reports", {"url": url, "reason": "About Odile"})
    staff.post("/admin/previews/override/add/", {"url": url, "description": "Odile's page"})
    command("takedown", url, "--note", "Odile asked"), command("restore", url)
    domain_health.flush()
    return site


def test_erasing_a_prefix_leaves_only_a_hash_and_what_others_need(api, staff, person):
    other = card_of(api, person.url("/other"))
    photo, prefix = (
        Image.objects.get(source=person.url("/photo")),
        ("--prefix", person.url("/odile")),
    )
    before = everything_stored()
    assert "4 cards, 1 image, 1 override, 1 report" in command("erase", *prefix, "--dry-run")
    assert everything_stored() == before

    command("erase", *prefix, "--note", "Request 12")
    assert not [row for row in everything_stored().splitlines() if "odile" in row.lower()]
    assert preview(api, person.url("/odile"), fetch=False).status_code == 404
    assert api.get(person.card["image"]["url"]).status_code == 404
    assert not default_storage.listdir(f"images/{photo.key[:2]}/{photo.key[2:4]}")[1]
    assert {api.get(other[part]["url"]).status_code for part in ("image", "icon")} == {200}
    found = staff.get("/admin/moderation/auditentry/", {"q": person.url("/odile")})
    assert [entry.action for entry in found.context["cl"].result_list] == [
        *("erase", "restore", "take_down", "override")
    ]


def test_erasing_a_site_leaves_no_mention_of_it_and_tells_other_apps(api, person, make_site):
    borrower = make_site({"*": page("Borrows", person.url("/photo"))})
    card_of(api, borrower.url())
    told = []

    def listen(target, **kwargs):
        told.append(target)

    erasing.erased.connect(listen)
    command("erase", "--domain", person.address)
    domain_health.flush()
    assert f"{person.address}:" not in everything_stored()
    assert f"'{person.address}'" not in everything_stored()
    assert told == [targets.parse("domain", person.address)]
    assert AuditEntry.objects.count() == 4


def test_erasing_keeps_a_takedown_in_force(api, person):
    command("takedown", person.url("/odile"), "--note", "x")
    assert "stays in force" in command("erase", person.url("/odile"))
    assert card_of(api, person.url("/odile"))["status"] == "removed"
    assert Card.objects.get().url == person.url("/odile/cv")
