"""The system's Chromium, driven by Playwright, with no traffic of its own."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.processes import program

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
]


@contextmanager
def open_page(**context):
    """Playwright runs an event loop on this thread, so use a stack meanwhile, not the ORM."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        try:
            yield browser.new_context(**context).new_page()
        finally:
            browser.close()
