"""Every page in a real browser on a phone's width, with hostile text wherever people write."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.workspace.support import code_of
from tests.shortlinks.support import BROWSER
from tests.support.browser import open_page
from tests.support.sites import eventually, page
from tests.support.staff import PASSWORD

pytestmark = pytest.mark.usefixtures("embedded_stack")
expect.set_options(timeout=30_000)

HOSTILE = """"'><img src=x onerror=alert(1)></script>{{ 7 }}""" + "W" * 45
PHONE = {
    "viewport": {"width": 360, "height": 740},
    "permissions": ["clipboard-read", "clipboard-write"],
}
FAULTS_OF_PAGE = """() => [
    ...(document.documentElement.scrollWidth > innerWidth ? ["wider than the phone"] : []),
    ...[...document.querySelectorAll("img[src=x]")].map(() => "injected markup"),
    ...[...document.querySelectorAll("input:not([type=hidden]), select")]
        .filter((input) => !input.labels.length && !input.ariaLabel)
        .map((input) => `${input.name} has no label`),
]"""


class Tab:
    """Checks each page that it comes to, and notes errors, policy breaches and outside requests."""

    def __init__(self, browser, base):
        self.page, self.base, self.faults = browser.new_context(**PHONE).new_page(), base, []
        self.page.set_default_timeout(60_000)
        note = self.faults.append
        self.page.on("pageerror", lambda error: note(error))
        self.page.on("console", lambda line: "Content Security" in line.text and note(line.text))
        self.page.on("request", lambda it: it.url.startswith((base, "data:")) or note(it.url))
        self.page.on("dialog", lambda it: (it.type == "confirm" or note(it.message), it.accept()))

    def go(self, address):
        self.page.goto(address if address.startswith("http") else self.base + address)
        self.check()

    def check(self):
        assert self.faults + self.page.evaluate(FAULTS_OF_PAGE) == [], self.page.url

    def fill(self, **values):
        for name, value in values.items():
            self.page.locator(f"[name={name}]").first.fill(value)

    def press(self, name, role="button"):
        """By keyboard."""
        with self.page.expect_navigation():
            self.page.get_by_role(role, name=name, exact=isinstance(name, str)).first.press("Enter")
        self.check()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def download(self, name, role="button"):
        with self.page.expect_download() as started:
            self.page.get_by_role(role, name=name).first.click()
        return started.value.path().read_bytes()

    def join(self, invitation, name):
        self.go(invitation)
        self.fill(username=name, password1=PASSWORD, password2=PASSWORD)
        self.press("Join")
        self.home = self.page.url

    def invite(self, role):
        self.go(f"{self.home}members")
        self.fill(note=HOSTILE)
        self.page.get_by_label("Role", exact=True).select_option(role)
        self.press("Make an invitation")
        return self.page.locator(".invitation").first.inner_text()


@pytest.fixture(scope="module")
def new_tab(embedded_stack):
    with open_page() as first:
        yield lambda: Tab(first.context.browser, embedded_stack.base)


@pytest.fixture(scope="module")
def owner(embedded_stack, new_tab):
    tab = new_tab()
    tab.join(embedded_stack.run("invite", HOSTILE).stdout.strip(), "o" * 60)
    return tab


def test_paste_see_copy_and_then_count(owner, site, embedded_stack):
    site.routes["/"] = page(f"Mill {HOSTILE[-53:]} <b>")
    owner.go(owner.home)
    owner.page.get_by_text("Code, tags and campaign").click()
    owner.fill(utm_source=HOSTILE, url=site.url("/?utm_term=a+b"), tags=f"x{HOSTILE}")
    expect(owner.page.get_by_label("Term")).to_have_value("a b")
    owner.press("Shorten")
    expect(owner.page.locator("#card")).to_contain_text("Mill")
    short = owner.page.get_attribute("#short-url", "href")
    eventually(lambda: owner.page.evaluate("navigator.clipboard.readText()") == short)
    headers = {"User-Agent": BROWSER, "Referer": f"https://{'w' * 60}.example/"}
    assert "utm_source=%22" in embedded_stack.get(short, headers=headers).headers["Location"]

    owner.press("Details", "link")
    assert owner.download("PNG").startswith(b"\x89PNG")
    assert owner.download("SVG").startswith(b"<svg")
    eventually(lambda: owner.page.reload() and owner.page.inner_text("#people") == "1")
    owner.check()
    owner.page.locator("[data-chart]").press("ArrowLeft")
    expect(owner.page.locator("[data-readout]")).to_contain_text("by people")
    owner.press("Analytics", "link")
    owner.press(f"x{HOSTILE}", "link")
    owner.sees(f"Analytics of the tag x{HOSTILE}")
    assert b"referrer,www" in owner.download("CSV")


def test_an_editor_builds_rules_edits_many_and_deletes(owner, new_tab, site):
    editor = new_tab()
    editor.join(owner.invite("editor"), "browser-editor")
    editor.press("New link", "link")
    editor.fill(url=site.url("/rules"), code="browser-rules", title=HOSTILE)
    for section in ("Rules", "Split test", "Card"):
        editor.page.locator("summary b").get_by_text(section, exact=True).click()
    editor.fill(card_title=HOSTILE)
    for country in ("de", HOSTILE):
        editor.page.get_by_role("button", name="Add a rule").click()
        editor.page.get_by_label("Countries").last.fill(country)
        editor.page.get_by_label("Then go to").last.fill(site.url(f"/{HOSTILE}"))
    editor.page.get_by_label("iOS").last.check()
    editor.page.get_by_role("button", name="Move this rule up").click()
    editor.page.get_by_role("button", name="Add a variant").click()
    editor.page.get_by_label("Variant", exact=True).fill(site.url("/b"))
    editor.press("Create link")
    editor.sees("Rule 1:")
    editor.page.get_by_label("Countries").first.fill("at")
    editor.press("Create link")
    editor.press("Details", "link")
    editor.sees(re.compile("country is AT, and device is iOS.*country is DE", re.S))
    editor.press("Edit", "link")
    editor.press("Save")
    editor.sees("Nothing changed.")

    editor.go(f"{editor.home}?q=browser-rules")
    editor.page.locator("[data-all]").check()
    editor.page.get_by_label("Tags to add or remove").fill(f"y{HOSTILE}")
    editor.press("Apply")
    editor.sees("Changed 1 link.")
    editor.page.get_by_label("Select browser-rules").check()
    editor.page.get_by_label("Change").select_option("delete")
    editor.press("Apply")
    editor.press("Delete for good")
    editor.sees("No link matches")
    editor.page.go_back()
    editor.sees("No link matches")


def test_an_import_and_an_export(owner, site):
    cell = HOSTILE.replace('"', '""')
    rows = f'code,url,title\nbrowser-import,{site.url()},"{cell}"\n"{cell}",{site.url()},\n'
    owner.go(f"{owner.home}import")
    file = {"name": "<img src=x>.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    owner.page.set_input_files("[name=file]", file)
    owner.press("Preview the import")
    owner.sees("Line 3")
    owner.check()
    owner.press("Import the good rows")
    owner.sees("Imported:")
    assert b"\n3," in owner.download("CSV", "link")
    owner.press("Import and export", "link")
    assert b"browser-import" in owner.download("Download all links", "link")


def test_keys_webhooks_and_hosts(owner, embedded_stack):
    owner.go(f"{owner.home}keys")
    owner.page.get_by_role("button", name="Create a key").dblclick()
    key = owner.page.inner_text("#secret")
    assert embedded_stack.get("/api/v1/links", key=key).ok
    owner.press("Done", "link")
    owner.press(re.compile("Revoke"))
    expect(owner.page.get_by_role("button", name="Revoke")).to_have_count(0)

    owner.press("Webhooks", "link")
    owner.fill(url=HOSTILE)
    owner.press("Add webhook")
    expect(owner.page.get_by_label("Address")).to_be_focused()
    for box in owner.page.get_by_role("checkbox").all():  # So that nothing is ever sent to it.
        box.set_checked(box.get_attribute("value") == "card.erased")
    owner.fill(url=f"https://hooks.invalid/{HOSTILE}")
    owner.press("Add webhook")
    owner.press("Done", "link")
    owner.press(re.compile("hooks.invalid"), "link")
    owner.press("Delete")
    owner.press("Short hosts", "link")


def test_a_viewer_looks_sets_up_two_factors_and_forgets_the_password(owner, new_tab):
    viewer = new_tab()
    viewer.join(owner.invite("viewer"), "browser-viewer")
    expect(viewer.page.get_by_role("button", name="Shorten")).to_have_count(0)
    viewer.press("Members", "link")
    viewer.go(f"{viewer.home}keys")
    viewer.sees("This takes an owner")

    viewer.go("/app/profile")
    viewer.press("Set up", "link")
    key = base64.b32decode(viewer.page.inner_text("#totp-key"))
    viewer.fill(code=code_of(key, 1), password=PASSWORD)
    viewer.press("Turn on")
    recovery_code = viewer.page.locator(".codes code").first.inner_text()
    viewer.go("/app/profile/two-factor")
    viewer.go("/app/")
    viewer.page.locator("[data-menu] summary").press("Enter")
    viewer.press("Sign out")
    viewer.press("Forgot your password?", "link")

    owner.go(f"{owner.home}members")
    owner.press("Reset the password of browser-viewer")
    viewer.go(owner.page.inner_text("#secret"))
    viewer.fill(new_password1=HOSTILE, new_password2=HOSTILE)
    viewer.press("Change password")
    viewer.fill(username="browser-viewer", password=HOSTILE)
    viewer.press("Sign in")
    viewer.fill(code=recovery_code)
    viewer.press("Verify")
    viewer.sees("You have 9 left")
    viewer.press("Members", "link")
    viewer.press("Leave")
    viewer.sees("not in an account")
