"""The example chat, started by its one command and used in a browser."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.support.processes import ROOT, Process, free_port, is_listening
from tests.support.sites import NETWORK, image, page

expect.set_options(timeout=30_000)


@pytest.fixture
def chat(tmp_path):
    ports = free_port(), free_port()
    env = {"PATH": os.environ["PATH"], "TMPDIR": str(tmp_path), "LINKCARD_ALLOW_NETWORKS": NETWORK}
    command = [ROOT / "examples/chat/run", *ports]
    with Process(command, env=env, is_ready=lambda: is_listening(ports[0])) as process:
        process.url, process.ports = f"http://127.0.0.1:{ports[0]}", ports
        yield process


def test_a_link_gets_its_card_live_and_loses_it_to_a_takedown(chat, browser_page, site, tmp_path):
    site.routes |= {"/mill": page("The old mill", "/a"), "/a": image(), "/rye": page("Rye bread")}
    writer, reader, staff = browser_page, *(browser_page.context.new_page() for _ in range(2))
    for tab in (writer, reader):
        tab.goto(chat.url)
    text = f"<b>See</b> {site.url('/mill?utm_source=chat')}, and {site.url('/rye')}"
    writer.get_by_label("Message").fill(text)
    writer.get_by_label("Message").press("Enter")
    for tab in (writer, reader):
        expect(tab.locator("li p")).to_have_text(text)
        expect(tab.locator(".linkcard__title")).to_have_text(["The old mill", "Rye bread"])

    staff.goto(re.search(r"Sign in: +(\S+)", chat.log)[1])
    staff.goto(
        f"http://127.0.0.1:{chat.ports[1]}/admin/previews/card/find/?url={site.url('/mill')}"
    )
    staff.get_by_role("link", name="Take down…").click()
    staff.locator("[name=note]").fill("Spam")
    staff.get_by_role("button", name="Take down").click()
    for tab in (writer, reader):
        expect(tab.locator(".linkcard__title")).to_have_text(["Rye bread"])
    assert site.hits("/mill") == 1

    chat.stop()
    assert not any(map(is_listening, chat.ports))
    assert not list(tmp_path.glob("*/linkcard.sqlite3"))
