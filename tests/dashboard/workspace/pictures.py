"""Makes the docs' pictures: `python -m tests.dashboard.workspace.pictures [FOLDER]`.

With a folder, it also saves every page there: wide, on a phone, and some in the dark.
The site, the links and their clicks are invented, inside a sealed network namespace.
"""

import io
import sys
from pathlib import Path

from PIL import Image

from tests.dashboard.pictures import ADDRESS, BASE, HOST, landscape, routes
from tests.dashboard.workspace.sample_links import SITE, STORIES
from tests.support.browser import open_page
from tests.support.images import encode
from tests.support.processes import ROOT
from tests.support.sealed import is_sealed, run_sealed
from tests.support.sites import Site, page
from tests.support.stack import Stack
from tests.support.staff import PASSWORD

WIDE, PHONE = {"width": 1240, "height": 800}, {"width": 375, "height": 740}
FILE = f"code,url,clicks\nfair,{SITE}/fair,12\nmap,{SITE}/map,lots\nold,ftp://{HOST}/a,3\n"


def site_routes():
    found, drawing = routes(), landscape()
    for code, (title, _, box) in STORIES.items():
        found[f"/{code}"] = page(title, f"/{code}.png", site_name="Valley News")
        body = encode(drawing.crop(box))
        found[f"/{code}.png"] = {"headers": {"Content-Type": "image/png"}, "body": body}
    return found


def main(folders):
    site = Site(site_routes(), tls=True, address=ADDRESS, port=443, names=[HOST])
    env = {"LINKCARD_PUBLIC_URL": BASE, "LINKCARD_SHORT_HOSTS": "https://mill.example"}
    stack = Stack("embedded", env=env)
    stack.ports, stack.base = [8000], BASE
    with site, stack, open_page(viewport=WIDE, device_scale_factor=1.5) as tab:

        def save(name, dark=False):
            for folder in map(Path, folders):
                for label, window in (("phone", PHONE), ("wide", WIDE)):
                    tab.set_viewport_size(window)
                    tab.screenshot(path=folder / f"{name}-{label}.png", full_page=True, scale="css")
                if dark:
                    tab.emulate_media(color_scheme="dark")
                    tab.screenshot(path=folder / f"{name}-dark.png", scale="css")
                    tab.emulate_media(color_scheme="light")

        def publish(name):
            tab.mouse.move(0, 0)
            shot = Image.open(io.BytesIO(tab.screenshot()))
            shot.convert("RGB").save(ROOT / f"docs/images/workspace-{name}.webp", quality=88)

        def press(name, role="button"):
            tab.get_by_role(role, name=name, exact=True).first.click()
            tab.wait_for_load_state()

        tab.goto(stack.run("invite", "Valley Mill").stdout.strip())
        save("join")
        for name, value in {
            "username": "odile",
            "password1": PASSWORD,
            "password2": PASSWORD,
        }.items():
            tab.fill(f"[name={name}]", value)
        press("Join")
        save("empty")
        home = tab.url
        stack.python("from tests.dashboard.workspace.sample_links import furnish; furnish()")
        for code in (*STORIES, "the-old-mill"):
            stack.card(f"{SITE}/{code}")
        tab.select_option("[name=domain]", "mill.example", force=True)
        tab.get_by_label("Link to shorten").fill(f"{SITE}/the-old-mill")
        press("Shorten")
        tab.wait_for_timeout(3000)
        publish("links")
        save("links", dark=True)
        press("Analytics", "link")
        publish("analytics")
        save("analytics", dark=True)
        if folders:
            tour(tab, home, press, save)


def tour(tab, home, press, save):
    tab.goto(home)
    tab.get_by_text("Code, tags and campaign").click()
    tab.get_by_label("Select app").check()
    save("bulk")
    press("mill.example/ app", "link")
    save("link", dark=True)
    press("Edit", "link")
    tab.evaluate(
        "document.querySelectorAll('.folds details').forEach((fold) => (fold.open = true))"
    )
    save("edit", dark=True)
    tab.go_back()
    press("Delete")
    save("delete")
    press("Import and export", "link")
    save("transfer")
    tab.set_input_files(
        "[name=file]", {"name": "old.csv", "mimeType": "text/csv", "buffer": FILE.encode()}
    )
    press("Preview the import")
    save("progress")
    tab.get_by_text("Bad rows").first.wait_for()
    save("preview")
    press("Members", "link")
    press("Make an invitation")
    save("members")
    press("API keys", "link")
    press("Create a key")
    save("secret")
    press("Done", "link")
    save("keys")
    press("Webhooks", "link")
    tab.get_by_label("Address").fill(f"{SITE}/hook")
    press("Add webhook")
    press("Done", "link")
    save("webhooks")
    press(f"{SITE}/hook", "link")
    save("webhook")
    for path in (
        f"{home}hosts",
        f"{home}links/0",
        f"{BASE}/app/profile",
        f"{BASE}/app/profile/two-factor",
    ):
        tab.goto(path)
        save(path.rpartition("/")[2])
    tab.context.clear_cookies()
    for name in ("sign-in", "forgotten"):
        tab.goto(f"{BASE}/app/{name}")
        save(name)


if __name__ == "__main__":
    if is_sealed():
        main(sys.argv[1:])
    else:
        sys.exit(run_sealed(__spec__.name, *sys.argv[1:], hosts={HOST: ADDRESS}).returncode)
