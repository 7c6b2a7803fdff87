"""Makes the pictures of docs/support.md: .venv/bin/python -m scripts.support_screenshots

The sites are invented. A local server plays them all, in the place of the egress proxy.
"""

import io
from pathlib import Path

from PIL import Image, ImageDraw

from tests.support.browser import open_page
from tests.support.sites import Site, eventually, page, redirect
from tests.support.stack import Stack
from tests.support.staff import sign_in

FOLDER = Path(__file__).parent.parent / "docs" / "images"
NEWS = "http://valleynews.example"
SCAM = "http://parcel-fees.example/pay"


def landscape(sky, hills):
    picture = Image.new("RGB", (1200, 630), sky)
    draw = ImageDraw.Draw(picture)
    draw.ellipse((860, 90, 1020, 250), "#fff3c9")
    for number, color in enumerate(hills):
        left = -500 + 450 * number
        draw.ellipse((left, 300 + 70 * number, left + 1400, 1200), color)
    picture.save(encoded := io.BytesIO(), "PNG")
    return {"headers": {"Content-Type": "image/png"}, "body": encoded.getvalue()}


def invented_web():
    story = page(
        "The old mill turns again",
        f"{NEWS}/mill.png",
        description="Volunteers fitted a new wheel, forty years after the last one stopped.",
        site_name="Valley News",
        head='<script type="application/ld+json">{"@type": "NewsArticle",</script>',
    )
    logo = "http://shop.example/logo.png"
    return {
        f"{NEWS}/mill": redirect(f"{NEWS}/stories/mill"),
        f"{NEWS}/stories/mill": story,
        f"{NEWS}/mill.png": landscape("#bfe0f2", ["#8db87a", "#6a9d5c", "#4c7f49"]),
        f"{NEWS}/favicon.ico": landscape("#4c7f49", []),
        SCAM: page("Your parcel is waiting", description="Pay the fee today."),
        "http://tiny.example/x7": redirect(SCAM),
        logo: landscape("#f5d9b8", ["#d9a066"]),
        **{f"http://shop.example/{n}": page(f"Teapot no. {n}", logo) for n in range(1, 7)},
        **{f"http://forum.example/{n}": {"status": 500} for n in range(1, 4)},
        "http://forum.example/4": page("Which flour for rye bread?") | {"delay": 2.2},
    }


def fill(stack, web):
    for url in web.routes:
        if not url.endswith((".png", ".ico")) and "stories" not in url:
            stack.card(url)
    stack.card("http://shop.example/sold-out")
    stack.post("/api/v1/links", {"url": SCAM, "code": "parcel"})
    stack.post("/api/v1/reports", {"url": SCAM, "reason": "It asked for my card number."})
    stack.post("/api/v1/reports", {"url": "http://shop.example/3", "reason": "Wrong picture."})
    counted = "SELECT 1 FROM previews_domainhealth WHERE domain = 'shop.example' AND fetches = 7"
    assert eventually(lambda: stack.sql(counted), 30)


def shoot(tab, name, height):
    tab.wait_for_load_state("networkidle")
    width = tab.viewport_size["width"]
    clip = {"x": 0, "y": 0, "width": width, "height": height}
    picture = Image.open(io.BytesIO(tab.screenshot(clip=clip, full_page=True)))
    picture.save(FOLDER / f"support-{name}.webp", quality=85, method=6)


def find(tab, stack, pasted):
    tab.goto(f"{stack.base}/admin/")
    tab.get_by_label("Paste a link").fill(pasted)
    tab.get_by_role("button", name="Find the card").click()


def tour(tab, stack):
    find(tab, stack, f"{NEWS}/mill?utm_source=chat")
    tab.get_by_role("button", name="Refresh").click()
    shoot(tab, "card", 940)
    find(tab, stack, SCAM)
    tab.get_by_role("link", name="Take down").click()
    tab.get_by_label("Category").select_option("phishing")
    tab.get_by_label("Note").fill("Imitates a parcel service. Ticket 4182.")
    shoot(tab, "take-down", 860)
    tab.get_by_role("button", name="Take down").click()
    tab.get_by_text("What it was").click()
    shoot(tab, "taken-down", 700)
    tab.goto(f"{stack.base}/admin/previews/domainhealth/")
    shoot(tab, "health", 520)
    tab.goto(f"{stack.base}/admin/")
    shoot(tab, "desk", 722)


def main():
    FOLDER.mkdir(exist_ok=True)
    with (
        Site(invented_web()) as web,
        Stack("embedded", env={"LINKCARD_EGRESS_PROXY": web.origin}) as stack,
        open_page(viewport={"width": 1280, "height": 900}) as tab,
    ):
        fill(stack, web)
        sign_in(tab, stack, "support")
        tour(tab, stack)


if __name__ == "__main__":
    main()
