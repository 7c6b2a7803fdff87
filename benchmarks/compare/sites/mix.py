"""A site with pages and pictures of many sizes: those of a folder, or else generated ones."""

import io
import itertools
import re
from typing import NamedTuple

from PIL import Image

from benchmarks.compare import articles
from benchmarks.compare.articles import NAME, ORIGIN
from benchmarks.compare.services.nginx import Nginx
from benchmarks.compare.sites import LOCATIONS, new_articles

PAGE_KILOBYTES = (30, 60, 100, 100, 200, 400, 900)
PICTURES = (
    *[(1200, 630, "JPEG")] * 4,
    (600, 315, "JPEG"),
    (800, 800, "JPEG"),
    (1024, 576, "WEBP"),
    (1200, 630, "PNG"),
    (1920, 1080, "JPEG"),
    (3000, 2000, "JPEG"),
)
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
MIX_LOCATIONS = """
    types { image/jpeg jpeg; image/png png; image/webp webp; }
    location ~ ^/mix/(?<file>[\\w.]+)/(?<name>\\w+)$ { try_files /$file =404; }
"""

_IMAGE_TAG = re.compile(rb"(?i)<meta\s[^<>]*[\"' =](?:og|twitter):image[^<>]*>")
_HEAD = re.compile(rb"(?i)<head(?:\s[^<>]*)?>")


class Link(NamedTuple):
    url: str


class MixedSite(Nginx):
    """Each page names one of the pictures as its image, under an address that is new each time."""

    def __init__(self, folder, count):
        pages = _sample(folder, [".html"], count)
        pictures = _sample(folder, PICTURE_SUFFIXES, count)
        self.page_kind = "saved" if pages else "generated"
        self.picture_kind = "saved" if pictures else "generated"
        pictures = pictures or itertools.starmap(_picture, PICTURES)
        files = {f"picture{number}{suffix}": data for number, (suffix, data) in enumerate(pictures)}
        names = itertools.cycle(list(files))
        self.pages = {
            f"page{number}.html": _naming(next(names), page)
            for number, (_, page) in enumerate(pages or map(_page, range(count)))
        }
        super().__init__(LOCATIONS + MIX_LOCATIONS, files | self.pages)

    def new_link(self, page):
        article = next(new_articles(self))
        return Link(f"{article.origin}/mix/{page}/{article.name}")


def _sample(folder, suffixes, count):
    """The suffixes and bytes of up to `count` files, evenly spread over the sizes of all."""
    paths = folder.rglob("*") if folder else ()
    found = [path for path in paths if path.suffix.lower() in suffixes]
    found.sort(key=lambda path: (path.stat().st_size, path))
    count = min(count, len(found))
    chosen = [found[(2 * number + 1) * len(found) // (2 * count)] for number in range(count)]
    return [(path.suffix.lower(), path.read_bytes()) for path in chosen]


def _naming(picture, page):
    tag = f'<meta property="og:image" content="{ORIGIN}/mix/{picture}/{NAME}">'.encode()
    page = _IMAGE_TAG.sub(b"", page)
    end = head.end() if (head := _HEAD.search(page)) else 0
    return page[:end] + tag + page[end:]


def _page(number):
    kilobytes = PAGE_KILOBYTES[number % len(PAGE_KILOBYTES)]
    return ".html", articles.template(has_photo=False, size=kilobytes * 1000).encode()


def _picture(width, height, image_format):
    """Tiles of the usual photograph, which keep its detail at any size."""
    tile, picture = Image.open(io.BytesIO(articles.photo())), Image.new("RGB", (width, height))
    for corner in itertools.product(range(0, width, tile.width), range(0, height, tile.height)):
        picture.paste(tile, corner)
    return f".{image_format.lower()}", articles.encoded(picture, image_format, quality=85)
