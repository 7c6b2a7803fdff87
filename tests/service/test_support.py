"""Staff's work on the running service."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from playwright.sync_api import expect

from linkcard.celery import app
from settings import schedule
from tests.support.sites import eventually, image, page
from tests.support.staff import sign_in

PROMISED_SECONDS = 2


def soon_everywhere(stack, url, is_right, **query):
    """Asks every web process all along, so that each has the old card hot."""
    deadline = time.monotonic() + PROMISED_SECONDS
    while True:
        is_late = time.monotonic() > deadline
        if all(is_right(stack.preview(url, base=base, **query).json()) for base in stack.bases):
            return True
        if is_late:
            return False


def test_support_finds_refreshes_takes_down_and_restores_a_card(full_stack, site, browser_page):
    stack, tab, url = full_stack, browser_page, site.url("/story?id=1")
    site.routes |= {"/story": page("Old headline", "/a"), "/a": image()}
    picture = stack.card(url)["image"]["url"]
    seen = tab.locator("#as-seen")

    sign_in(tab, stack, "browsing")
    messy = f" {url.removeprefix('http://')}&utm_campaign=mail&fbclid=1#comments "
    tab.get_by_label("Paste a link").fill(messy)
    tab.get_by_role("button", name="Find the card").click()
    expect(seen).to_contain_text("Old headline")
    expect(seen.locator(".linkcard__picture img")).to_have_js_property("naturalWidth", 1200)

    site.routes["/story"] = page("New headline", "/a") | {"delay": 0.3}
    tab.get_by_role("button", name="Refresh").click()
    expect(tab.locator(".messagelist")).to_contain_text("Changed: title")
    expect(seen).to_contain_text("New headline")
    assert soon_everywhere(stack, url, lambda card: card["title"] == "New headline")

    tab.get_by_role("link", name="Take down").click()
    tab.get_by_label("Category").select_option("phishing")
    tab.get_by_label("Note").fill("Imitates a bank")
    tab.get_by_role("button", name="Take down").click()
    expect(seen).to_contain_text("taken down")
    assert soon_everywhere(stack, url, lambda card: card["reason"] == "phishing")
    assert {stack.get(picture.replace(stack.base, base)).status_code for base in stack.bases} == {
        410
    }

    tab.get_by_role("button", name="Restore").click()
    expect(seen).to_contain_text("New headline")
    assert soon_everywhere(stack, url, lambda card: card["status"] == "ready")
    assert stack.get(picture).status_code == 200


def test_a_server_sees_each_command_within_two_seconds(stack, site):
    site.routes["/"], url = page("Old"), site.url()
    assert soon_everywhere(stack, url, lambda card: card["title"] == "Old")
    site.routes["/"] = page("New")
    stack.run("refresh", url)
    assert soon_everywhere(stack, url, lambda card: card["title"] == "New")
    stack.run("takedown", "--domain", site.address, "--note", "Test")
    assert soon_everywhere(stack, url, lambda card: card["status"] == "removed")
    stack.run("restore", "--domain", site.address)
    assert soon_everywhere(stack, url, lambda card: card["status"] == "ready")
    stack.run("erase", "--domain", site.address)
    assert soon_everywhere(stack, url, lambda answer: answer["status"] == 404, fetch="false")
    mentions = "SELECT id FROM moderation_auditentry WHERE subject IN (%s, %s)"
    assert not stack.sql(mentions, url, site.address)


def test_sql_cannot_change_the_audit_trail(stack, site):
    stack.post("/api/v1/takedowns", {"url": site.url(), "note": "Kept"})
    table = "moderation_auditentry"
    before = stack.sql(f"SELECT * FROM {table} ORDER BY id")
    for statement in (
        f"UPDATE {table} SET actor = 'somebody else'",
        f"UPDATE {table} SET subject = '', note = '' WHERE subject = '{site.url()}'",
        f"DELETE FROM {table}",
        f"TRUNCATE {table}"
        if stack.size == "full"
        else f"REPLACE INTO {table} SELECT * FROM {table}",
    ):
        with pytest.raises((sqlite3.Error, psycopg.Error), match="cannot be changed"):
            stack.sql(statement)
    assert stack.sql(f"SELECT * FROM {table} ORDER BY id") == before


def test_the_feed_misses_nothing_and_repeats_nothing_under_concurrent_writers(full_stack, site):
    stack, urls = full_stack, [site.url(f"/{n}") for n in range(20)]
    cursor, seen = "", []

    def take_down(number):
        body = {"url": urls[number // 2], "note": "Twice at once"}
        return stack.post("/api/v1/takedowns", body, base=stack.bases[number % 2]).json()["id"]

    with ThreadPoolExecutor(8) as pool:
        writes = [pool.submit(take_down, number) for number in range(40)]
        while True:
            is_over = all(write.done() for write in writes)
            feed = stack.get("/api/v1/takedowns", params={"since": cursor}).json()
            cursor, seen = feed["cursor"], seen + [event["target"] for event in feed["results"]]
            if is_over and not feed["next"]:
                break
    assert sorted(url for url in seen if url in urls) == sorted(urls)
    assert len({write.result() for write in writes}) == 20


def test_a_takedown_waits_for_a_slower_one_that_began_earlier(full_stack, site):
    """Otherwise a reader could pass the slower one's place in the feed before it commits."""
    stack, body = full_stack, {"url": site.url("/second"), "note": "x"}
    stack.post("/api/v1/takedowns", body | {"url": site.url("/first")})
    with ThreadPoolExecutor(1) as pool, psycopg.connect(stack.env["DATABASE_URL"]) as slower:
        slower.execute("SELECT * FROM moderation_feedlock FOR UPDATE")
        quicker = pool.submit(stack.post, "/api/v1/takedowns", body)
        assert eventually(lambda: stack.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        assert not quicker.done()
    assert quicker.result().status_code == 201


def test_beat_sends_only_tasks_that_exist():
    app.loader.import_default_modules()
    assert set(schedule.entries(heal_seconds=5)) <= set(app.tasks)


# The service's own schedule, with each of its periods cut to a second.
HURRIED_BEAT = """
from celery import beat
from linkcard.celery import app
for entry in app.conf.beat_schedule.values():
    entry["schedule"] = 1
beat.Service(app, max_interval=1, scheduler_cls=beat.Scheduler).start()
"""


def test_a_real_beat_has_the_store_worker_renew_sweep_and_record(full_stack, make_site):
    stack = full_stack
    site = make_site({"/a": image(), "/unused": page(image="/a"), "*": page("Old")})
    unused, wanted = site.url("/unused"), site.url("/wanted")
    stack.card(unused), stack.card(wanted)
    site.routes["*"] = page("Renewed")
    ago = "now() - interval '400 days'"
    stack.sql(
        f"UPDATE previews_card SET checked_at = {ago}, fresh_until = {ago} WHERE url = %s", unused
    )
    nearly_over = "checked_at = now() - interval '23h', fresh_until = now() + interval '1h'"
    stack.sql(f"UPDATE previews_card SET {nearly_over} WHERE url = %s", wanted)
    announce = "INSERT INTO moderation_change (topic, subject, made_at) SELECT"
    stack.sql(f"{announce} 'cards', key, now() FROM previews_card WHERE url = %s", wanted)
    stack.sql(f"{announce} 'old', '', {ago}")

    def is_renewed():
        asked = (stack.card(wanted, wait=n) for n in range(1, 5))
        return all(card["title"] == "Renewed" for card in list(asked))

    beat = stack.add("hurried beat", "shell", "--no-imports", "--command", HURRIED_BEAT)
    try:
        assert eventually(is_renewed, 30)
        assert eventually(
            lambda: not stack.sql("SELECT 1 FROM previews_card WHERE url = %s", unused)
        )
        assert eventually(
            lambda: not stack.sql("SELECT 1 FROM moderation_change WHERE topic = 'old'")
        )
        source = site.url("/a")
        stack.sql(f"UPDATE imaging_image SET sweep_after = {ago} WHERE source = %s", source)
        dormant = "SELECT 1 FROM imaging_image WHERE source = %s AND is_dormant"
        assert eventually(lambda: stack.sql(dormant, source))
        health = "SELECT 1 FROM previews_domainhealth WHERE domain = %s"
        assert eventually(lambda: stack.sql(health, site.address), 20)
    finally:
        stack.parts.pop("hurried beat")
        beat.close()
    assert site.hits("/wanted") == 2
