"""The pages and the photograph that mock sites serve."""

import functools
import gzip
import io
import json
import random
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

PAGE_BYTES = 100_000
GZIP_LEVEL = 1  # The default of nginx.
PHOTO_SIZE = (1200, 630)
NAME = "@name@"  # Where a site puts the name of the article asked for.
ORIGIN = "@origin@"
TITLE = f"The old mill turns again, part {NAME}"
SUMMARY = (
    "After eleven quiet years, volunteers have fitted a new oak wheel to the mill by the lower "
    "weir, and the first flour should be on sale before the harvest fair."
)
WORDS = (
    "the of and a to in that was for with river wheel council flour stone water oak village "
    "volunteers morning repair timber grant spring weir harvest road bridge market said will "
    "after before years work building history school visitors plan open local first new"
).split()


class Article(NamedTuple):
    origin: str
    name: str
    has_photo: bool

    @property
    def path(self):
        return f"/{'illustrated' if self.has_photo else 'plain'}/{self.name}"

    @property
    def url(self):
        return self.origin + self.path

    @property
    def title(self):
        return TITLE.replace(NAME, self.name)


@functools.cache
def template(has_photo, size=PAGE_BYTES):
    """A news page: a quarter each of styles, scripts, navigation and text."""
    chance = random.Random(1)
    quarter = size // 4
    photo = f"{ORIGIN}/photos/{NAME}.jpg" if has_photo else None
    start = (
        f'<!doctype html>\n<html lang="en"><head>{_metadata(photo)}'
        f"<style>{_repeat(_style, quarter, chance)}</style>"
        f"<script>{_repeat(_script, quarter, chance)}</script></head>\n"
        f'<body><header><nav><ul class="menu">{_repeat(_menu_item, quarter, chance)}</ul></nav>'
        f'</header><main><article><h1>{TITLE}</h1><p class="byline">By the news desk</p>'
        '<time datetime="2021-10-09T08:00:00+02:00">9 October 2021</time>'
        + (f'<figure><img src="{photo}" alt="The wheel"></figure>' if photo else "")
    )
    end = "</article></main><footer><p>© Valley News</p></footer></body></html>"
    return start + _repeat(_paragraph, size - len(start) - len(end), chance) + end


def compressed(page):
    return gzip.compress(page.encode(), GZIP_LEVEL)


@functools.cache
def photo():
    """Shapes with edges, over detail at every scale and a sensor's grain."""
    chance = random.Random(1)
    width, height = PHOTO_SIZE
    scene = ImageOps.colorize(Image.linear_gradient("L").resize(PHOTO_SIZE), "skyblue", "olive")
    pen = ImageDraw.Draw(scene)
    for _ in range(500):
        x, y = chance.randrange(width), chance.randrange(height // 3, height)
        corners = [(x + chance.randint(-70, 70), y + chance.randint(-45, 45)) for _ in range(4)]
        light = chance.randint(20, 170)
        pen.polygon(corners, tuple(light + chance.randint(0, 50) for _ in "rgb"))
    scene = scene.filter(ImageFilter.GaussianBlur(0.8))
    for scale, strength in ((40, 36), (12, 24), (4, 20), (2, 14), (1, 8)):
        size = (width // scale, height // scale)
        noise = Image.frombytes("L", size, chance.randbytes(size[0] * size[1]))
        noise = noise.point([value * strength // 256 for value in range(256)])
        noise = noise.resize(PHOTO_SIZE, Image.Resampling.BICUBIC).convert("RGB")
        scene = ImageChops.add(scene, noise, offset=-strength // 2)
    return encoded(scene, "JPEG", quality=85)


def icon():
    return encoded(Image.new("RGB", (32, 32), "olive"), "ICO")


def encoded(picture, image_format, **options):
    output = io.BytesIO()
    picture.save(output, image_format, **options)
    return output.getvalue()


def _metadata(photo):
    published = "2021-10-09T08:00:00+02:00"
    tags = {
        "og:type": "article",
        "og:title": TITLE,
        "og:description": SUMMARY,
        "og:site_name": "Valley News",
        "og:locale": "en_GB",
        "article:published_time": published,
    }
    story = {
        "@context": "https://schema.org",
        "@type": "NewsArticle",
        "headline": TITLE,
        "description": SUMMARY,
        "datePublished": published,
        "author": {"@type": "Person", "name": "Odile Varnquist"},
        "publisher": {"@type": "Organization", "name": "Valley News"},
    }
    if photo:
        tags["og:image"] = story["image"] = photo
    return (
        f'<meta charset="utf-8"><title>{TITLE} | Valley News</title>\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta name="description" content="{SUMMARY}">\n'
        '<meta name="twitter:card" content="summary_large_image">\n'
        + "".join(f'<meta property="{name}" content="{value}">\n' for name, value in tags.items())
        + f'<script type="application/ld+json">{json.dumps(story)}</script>\n'
    )


def _repeat(make, size, chance):
    text = ""
    while len(text) < size:
        text += make(chance)
    return text


def _words(chance, count, between=" "):
    return between.join(chance.choices(WORDS, k=count))


def _style(chance):
    color = f"#{chance.randrange(2**24):06x}"
    return f".{_words(chance, 2, '-')}{{margin:{chance.randrange(32)}px;color:{color}}}"


def _script(chance):
    name = _words(chance, 3, "_")
    return f'function {name}(e,t){{return e.length<t?"{_words(chance, 4)}":e.slice(0,t)}};'


def _menu_item(chance):
    link = f'<a class="menu-link" href="/{_words(chance, 3, "/")}">'
    return f'<li class="menu-item">{link}<span>{_words(chance, 2).title()}</span></a></li>\n'


def _paragraph(chance):
    link = f'<a href="/{_words(chance, 4, "-")}">{_words(chance, 3)}</a>'
    text = f"{_words(chance, 30).capitalize()} {link} {_words(chance, 25)}."
    return f'<div class="block"><p>{text} <em>{_words(chance, 6).capitalize()}.</em></p></div>\n'
