"""Makes the README's picture of the page: `python -m tests.dashboard.pictures [FOLDER]`.

With a folder, it also saves the page there on a phone, in the dark, and with other cards.
The site is invented, and exists only inside a sealed network namespace.
"""

import io
import math
import re
import sys
from pathlib import Path

from PIL import Image, ImageDraw

from tests.support.browser import open_page
from tests.support.images import encode
from tests.support.processes import ROOT
from tests.support.sealed import is_sealed, run_sealed
from tests.support.sites import Site, page, redirect
from tests.support.stack import Stack

HOST, ADDRESS = "valleynews.example", "127.8.0.1"
BASE = "http://127.0.0.1:8000"
PICTURE = ROOT / "docs/images/playground.png"


def landscape():
    """A mill among hills at sunrise, drawn at twice its size for smooth edges."""
    picture = Image.new("RGB", (1200 * 2, 630 * 2), "#fbe3bd")
    pen = ImageDraw.Draw(picture)

    def shape(colour, *points):
        pen.polygon([(x * 2, y * 2) for x, y in points], colour)

    def ridge(colour, level, height, length, phase):
        crest = [(x, level + height * math.sin(x / length + phase)) for x in range(0, 1201, 4)]
        shape(colour, *crest, (1200, 630), (0, 630))

    def box(colour, left, top, right, bottom):
        shape(colour, (left, top), (right, top), (right, bottom), (left, bottom))

    for radius, colour in ((260, "#fcd9a6"), (175, "#fdcb8b"), (95, "#f79d52")):
        pen.circle((480, 540), radius * 2, colour)
    ridge("#a9c4ab", 300, 42, 170, 0)
    ridge("#6fa48f", 375, 38, 210, 3.4)
    ridge("#3c8572", 465, 26, 240, 0.9)
    for x, base, size in ((110, 520, 70), (190, 530, 52), (1030, 470, 62), (1110, 480, 80)):
        shape("#17594d", (x - size / 1.6, base), (x, base - size * 2.3), (x + size / 1.6, base))
    box("#fff6e6", 570, 290, 810, 580)
    shape("#c4523a", (542, 296), (690, 160), (838, 296))
    for left, top in ((670, 325), (740, 325), (740, 420)):
        box("#17594d", left, top, left + 38, top + 54)
    for angle in (step * math.pi / 6 + 0.15 for step in range(12)):
        pen.line(
            (1100, 920, 1100 + 250 * math.cos(angle), 920 + 250 * math.sin(angle)), "#5b3527", 18
        )
    pen.circle((1100, 920), 215, outline="#5b3527", width=26)
    pen.circle((1100, 920), 44, "#5b3527")
    ridge("#0f4a47", 560, 9, 70, 0)
    return picture.reduce(2)


def routes():
    drawing = landscape()
    png = {"headers": {"Content-Type": "image/png"}}
    head = '<link rel="icon" href="/icon.png"><meta name="author" content="Odile Varnquist">'
    story = page(
        "The old mill turns again",
        f"https://{HOST}/mill.png",
        description="Volunteers fitted a new oak wheel, and the first flour is due in spring.",
        site_name="Valley News",
        article_published_time="2025-10-09T08:00:00+02:00",
        locale="en_GB",
        head=head,
    )
    return {
        "/the-old-mill": story,
        "/m": redirect("/arabic"),
        "/arabic": page(
            "الطاحونة القديمة تدور من جديد!", "/mill.png", site_name="أخبار الوادي", head=head
        ),
        "/mill.png": png | {"body": encode(drawing)},
        "/icon.png": png | {"body": encode(drawing.crop((380, 140, 880, 630)).resize((64, 64)))},
    }


def visit(browser, path):
    browser.get_by_label("Link", exact=True).fill(f"https://{HOST}{path}")
    browser.get_by_role("button", name="Preview").click()
    browser.wait_for_load_state("networkidle")


def save_others(browser, folder):
    def save(name):
        browser.screenshot(path=folder / f"{name}.png", full_page=True, scale="css")

    browser.get_by_role("button", name="Shorten").click()
    browser.wait_for_load_state("networkidle")
    save("whole")
    visit(browser, "/m")
    browser.emulate_media(color_scheme="dark")
    save("dark")
    browser.emulate_media(color_scheme="light")
    visit(browser, "/missing")
    save("plain")
    browser.goto(BASE)
    save("empty")
    browser.goto(f"{BASE}/api/docs#/cards/preview", wait_until="networkidle")
    save("api-docs")
    browser.set_viewport_size({"width": 360, "height": 740})
    browser.goto(BASE)
    visit(browser, "/the-old-mill")
    save("phone")


def main(folders):
    site = Site(routes(), tls=True, address=ADDRESS, port=443, names=[HOST])
    stack = Stack("embedded", env={"LINKCARD_PUBLIC_URL": BASE})
    stack.ports, stack.base = [8000], BASE
    window = {"viewport": {"width": 1040, "height": 700}, "device_scale_factor": 1.5}
    with site, stack, open_page(**window) as browser:
        browser.goto(re.search(r"Sign in: +(\S+)", stack.parts["web0"].log)[1])
        visit(browser, "/the-old-mill")
        browser.mouse.move(0, 0)
        last = browser.locator(".panel:has(#curl)").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1040, "height": last["y"] + last["height"] + 4}
        shot = Image.open(io.BytesIO(browser.screenshot(clip=clip, full_page=True))).convert("RGB")
        shot.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(PICTURE, optimize=True)
        for folder in folders:
            save_others(browser, Path(folder))


if __name__ == "__main__":
    if is_sealed():
        main(sys.argv[1:])
    else:
        sys.exit(run_sealed(__spec__.name, *sys.argv[1:], hosts={HOST: ADDRESS}).returncode)
