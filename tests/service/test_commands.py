import json
import re

import pytest

from tests.support.processes import free_port
from tests.support.sites import image, page
from tests.support.stack import Stack


@pytest.fixture
def empty():
    """An empty data folder, and no server."""
    stack = Stack("embedded")
    del stack.env["LINKCARD_PUBLIC_URL"]
    stack.key = ""
    yield stack
    stack.close()


def test_the_first_start_prints_a_key_that_gets_a_card(empty, site):
    site.routes |= {"/": page("First", "/a"), "/a": image()}
    server = empty.add_web("web", empty.ports[0]).wait_until_ready()
    card = empty.card(site.url(), key=re.search(r"API key: +(\S+)", server.log)[1])
    assert card["image"]["url"].startswith(f"{empty.base}/images/")
    assert "Password:" in server.log

    second = empty.run("serve", "--port", free_port(), check=False)
    assert "Another server is already using" in second.stderr
    assert server.stop() == 0
    server.start()
    assert server.log.count("API key:") == 1
    assert empty.get(card["image"]["url"]).status_code == 200


def test_preview_needs_no_server_and_names_bad_input(empty, site):
    site.routes |= {"/": page("From \x1b[31m the shell", "/a"), "/a": image()}
    site.routes["/"]["body"] += "<h2 id=oil>Oiling</h2><p>Oil the axle before each season.</p>"
    done = empty.run("preview", "ftp://x.test", site.url("/#oil"), check=False)
    assert "│ # Oiling\n│ Oil the axle before each season." in done.stdout
    assert done.returncode == 2
    assert "Only http and https" in done.stderr
    assert "the shell" in done.stdout
    assert "1200×630" in done.stdout
    assert "\x1b" not in done.stdout


def test_preview_beside_a_server_shares_its_cards(stack, site):
    site.routes["/"] = page("Shared")
    printed = json.loads(stack.run("preview", site.url(), "--json").stdout)
    assert printed == stack.card(site.url())
    assert (printed["title"], len(site.requests)) == ("Shared", 1)


def test_extract_keeps_a_batch_in_step_with_its_input(empty, tmp_path):
    saved = tmp_path / "page.html"
    saved.write_text(page("Saved", "/a.png")["body"])
    jobs = [{"path": str(path), "url": "https://example.test/x"} for path in ("missing", saved)]
    done = empty.run("extract", "--batch", input="\n".join(map(json.dumps, jobs)), check=False)
    missing, card = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, missing["reason"], card["title"]) == (1, "unreadable", "Saved")
    assert card["raw"]["image_source"] == "https://example.test/a.png"
    pasted = "hxxps://example[.]test/x."
    assert json.loads(empty.run("extract", saved, "--url", pasted).stdout) == card


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("LINKCARD_ALLOW_NETWORKS", "10.0.0.0/33", "LINKCARD_ALLOW_NETWORKS must list networks"),
        ("LINKCARD_PARSER", "lxml", "LINKCARD_PARSER must be one of lexbor, html5lib"),
        ("LINKCARD_PUBLIC_URL", "cards.example", "LINKCARD_PUBLIC_URL must be a URL"),
        ("LINKCARD_CA_BUNDLE", __file__, "LINKCARD_CA_BUNDLE must be a readable file of PEM"),
        ("LINKCARD_QUEUE_SIZE", "many", "LINKCARD_QUEUE_SIZE must be a whole number"),
        ("CELERY_BROKER_URL", "redis://127.0.0.1:1", "DATABASE_URL must be set"),
    ],
)
def test_a_wrong_setting_stops_start_up_with_a_sentence(empty, name, value, complaint):
    done = empty.run("serve", env={name: value}, check=False)
    assert done.returncode == 1
    assert complaint in done.stderr
    assert done.stderr.count("\n") == 1


def test_an_isolated_worker_warns_about_secrets(empty):
    done = empty.run("worker", "fetch", env={"SECRET_KEY": "s"}, check=False)
    assert "should not be given SECRET_KEY" in done.stderr
    assert not any(empty.folder.iterdir())


def test_an_ascii_locale_still_gets_accents(empty, tmp_path):
    saved = tmp_path / "page.html"
    saved.write_text(page("Mühle")["body"], "utf-8")
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = empty.run("extract", saved, "--url", "https://example.test/x", env=bare)
    assert json.loads(done.stdout)["title"] == "Mühle"
