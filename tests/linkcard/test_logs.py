import json
import logging
import subprocess
import sys
from contextlib import contextmanager

import pytest

from settings import logs
from tests.support.processes import ROOT
from tests.support.sites import eventually, image, page

pytestmark = pytest.mark.xdist_group("watched")

PROCESSES = ("web0", "fetch0", "store", "beat", "proxy")
PRIVATE = "/divorce-lawyers?client=odile"


def assert_nothing_private(watched):
    for name in PROCESSES:
        assert watched.lines(name)
        for secret in ("divorce", "odile", watched.key, watched.env["SECRET_KEY"]):
            assert secret not in watched.parts[name].log


@contextmanager
def refusing(watched, event):
    """The database raises an error that quotes the link."""
    watched.sql(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF NEW.url ~ 'odile'"
        " THEN RAISE 'No' USING DETAIL = substr(NEW.url, 8); END IF; RETURN NEW; END $$"
    )
    watched.sql(f"CREATE TRIGGER t BEFORE {event} EXECUTE FUNCTION refuse()")
    try:
        yield
    finally:
        watched.sql("DROP FUNCTION refuse CASCADE")


def test_the_request_id_follows_a_link_into_its_tasks(watched, site):
    site.routes |= {PRIVATE: page(image="/odile.jpg"), "/odile.jpg": image(400, 300)}
    watched.card(site.url(PRIVATE), headers={"X-Request-ID": "trace-1"})
    for step in ("page", "image"):
        assert watched.lines("fetch0", request_id="trace-1", step=step, url=site.origin)
        assert eventually(lambda: watched.lines("store", request_id="trace-1", chain=step))  # noqa: B023
    assert watched.lines("proxy", host=site.address, outcome="relayed")
    assert_nothing_private(watched)


@pytest.mark.parametrize("way", [{}, {"include": "raw"}], ids=["front", "view"])
def test_a_failed_request_is_logged_with_its_id_and_without_its_link(watched, site, way):
    identifier = f"trace-2-{len(way)}"
    with refusing(watched, "INSERT ON previews_card FOR EACH ROW"):
        answer = watched.preview(site.url(PRIVATE), headers={"X-Request-ID": identifier}, **way)
    assert answer.status_code == 500
    [line] = watched.lines("web0", request_id=identifier, level="error")
    assert "RaiseException" in line["error"]
    assert_nothing_private(watched)


def test_a_failed_task_is_logged_with_its_id_and_without_its_link(watched, site):
    site.routes[PRIVATE] = page("Odile's lawyers")
    with refusing(watched, "UPDATE ON previews_card FOR EACH ROW WHEN (NEW.fetched_at NOTNULL)"):
        watched.preview(site.url(PRIVATE), headers={"X-Request-ID": "trace-3"}, wait=0)
        lines = eventually(lambda: watched.lines("store", request_id="trace-3", level="error"), 20)
    assert lines[0]["message"] == "The task save_page failed."
    assert "RaiseException" in lines[0]["error"]
    assert_nothing_private(watched)


def test_warnings_and_uncaught_errors_are_json_too():
    code = """
import logging.config, threading, warnings
from settings import logs
logging.config.dictConfig(logs.configuration(is_full_size=True))
logs.capture_strays()
warnings.warn("Careful")
thread = threading.Thread(target=lambda: 1 / 0)
thread.start()
thread.join()
{}[0]
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    warning, in_thread, last = map(json.loads, done.stderr.splitlines())
    assert "Careful" in warning["message"]
    assert in_thread["error"].endswith("ZeroDivisionError")
    assert last["error"].endswith("KeyError")


def formatted(message, *, as_json=True, show_urls=False, error=None):
    exc_info = error and (type(error), error, None)
    record = logging.makeLogRecord({"name": "x", "levelname": "INFO", "msg": message})
    record.exc_info = exc_info
    return logs.Formatter(as_json, show_urls).format(record)


def test_links_can_be_shown_but_keys_and_passwords_never():
    text = f"https://a.example{PRIVATE} redis://me:hunter2@cache lc_{'0a' * 20}"
    line = json.loads(formatted(text, show_urls=True, error=ValueError(text)))
    assert line["message"] == f"https://a.example{PRIVATE} redis://cache lc_…"
    assert line["error"] == f"ValueError: {line['message']}"
    assert json.loads(formatted(text))["message"] == "https://a.example redis://cache lc_…"


def test_a_text_line_cannot_steer_a_terminal():
    assert formatted("a\x1b[2Jb", as_json=False).endswith(" a?[2Jb")
