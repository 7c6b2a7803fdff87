"""A card of each type. To look at them: python -m tests.previews.render.samples DIR"""

import base64
import io
import os
import sys
from pathlib import Path

import django
from django.contrib.staticfiles import finders
from PIL import Image, ImageDraw, ImageFont

from fetcher.extraction.page import Details, Embed, File, Label, Media, Price, Rating, Section
from previews.card_data import CardData, CardIcon, CardImage
from previews.render import snippet
from tests.support.browser import open_page

SECTION = Section("Fitting the wheel", "Lift it onto the axle, then open the sluice slowly.")


def picture(width, height, ground, ink, words=""):
    image = Image.new("RGBA", (width, height), ground)
    pen, side = ImageDraw.Draw(image), min(width, height)
    if words:
        pen.text((side / 12, side / 12), words, ink, ImageFont.load_default(side / 14))
    else:
        pen.circle((width / 2, height / 2), side / 2.6, ink)
    file = io.BytesIO()
    image.save(file, "PNG")
    address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return CardImage(address, width, height, None, "", ink)


def cards():
    icon = CardIcon(picture(32, 32, "#0000", "#111111").url)
    wide = picture(1200, 630, "#35607a", "#f2c879")

    def card(type, title, image=wide, **fields):
        usual = {"site_name": "Valley", "description": "Volunteers made it by hand. " * 4}
        url = "https://valley.example/mill"
        return CardData(
            url=url,
            status="ready",
            type=type,
            title=title,
            image=image,
            icon=icon,
            **usual | fields,
        )

    stars, by = Rating(4.62, 5, 1204), {"author": "Valley Desk", "published_at": "2026-03-09"}
    sold = Details(price=Price("1299.00", "EUR"), availability="in_stock", rating=stars)
    fair = Details(
        starts_at="2027-05-01T19:30:00+02:00",
        ends_at="2027-05-01T22:00:00+02:00",
        place="The Old Mill",
        price=Price("12", "GBP"),
    )
    return {
        "product": card(
            "product", "Copper kettle, 2 litres", picture(900, 900, "#fff", "#b8703c"), details=sold
        ),
        "recipe": card(
            "recipe", "Rye bread with caraway", details=Details(duration=5400, rating=stars), **by
        ),
        "event": card("event", "An evening at the mill", details=fair),
        "plain event": card("event", "An evening at the mill", None, details=fair),
        "discussion": card(
            "discussion",
            "Which oak for a water wheel?",
            None,
            details=Details(replies=23),
            labels=[Label("State", "Solved"), Label("Likes", "132")],
            **by,
        ),
        "video": card(
            "video",
            "The wheel turns again",
            details=Details(duration=253),
            embed=Embed("https://player.example/41"),
            **by,
        ),
        "audio": card(
            "audio",
            "Mill talk, part 4",
            details=Details(duration=3725),
            media=Media("https://cdn.example/4.mp3", "audio/mpeg"),
        ),
        "pdf": card(
            None,
            "Survey of the mill race",
            picture(900, 1270, "#fff", "#222222", "Survey of the mill race"),
            kind="document",
            file=File("survey.pdf", 1_300_000, "application/pdf"),
            description=None,
            site_name=None,
        ),
        "file": card(
            None,
            "plans.zip",
            None,
            kind="document",
            file=File("plans.zip", 48_000_000, "application/zip"),
            description=None,
            site_name=None,
        ),
        "sensitive": card("article", "Life drawing", sensitive=True, **by),
        "section": card("documentation", "The miller's manual", None),
        "hebrew": card(
            "product",
            "iKettle קומקום נחושת חדש",
            picture(1200, 630, "#0000", "#111111"),
            description="קומקום בעבודת יד, שני ליטרים.",
            language="he",
            details=sold,
        ),
    }


def photograph(folder):
    looks = [
        {},
        {"size": "compact"},
        {"theme": "dark", "player": True},
        {"size": "compact", "theme": "dark"},
    ]
    with open_page(offline=True) as page:
        for name, card in cards().items():
            part = SECTION if name == "section" else None
            drawn = "".join(snippet.render(card, section=part, **look) for look in looks)
            page.set_content(f'<!doctype html><body style="display:grid;gap:12px">{drawn}')
            for frame in page.frames:  # A player's frame links to the stylesheet too.
                frame.add_style_tag(path=finders.find(snippet.STYLESHEET))
            for width in (536, 340):
                page.set_viewport_size({"width": width, "height": 100})
                page.screenshot(path=folder / f"{name}-{width}.png", full_page=True)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    photograph(Path(sys.argv[1]))
