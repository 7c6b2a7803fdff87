"""CPU, bytes and SSIM of a card's picture, beside other ways to make it.

    .venv/bin/python -m benchmarks.image_quality [FOLDER_OF_PHOTOGRAPHS]

The pictures are the manual's screenshots, the benchmark's scene and the folder's files. Each is
tried in the sizes and formats that sites commonly use.
"""

import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean

from PIL import ImageMath, ImageOps
from PIL.Image import Resampling

from backends.process import tuning
from benchmarks import tables
from benchmarks.compare import articles
from imaging import pipeline
from imaging.pipeline.decoding import fit
from tests.support.images import decode, encode

SOURCES = {
    "JPEG 1200×630": ((1200, 630), "RGB", "JPEG"),
    "JPEG 1280×720": ((1280, 720), "RGB", "JPEG"),
    "JPEG 1920×1080": ((1920, 1080), "RGB", "JPEG"),
    "PNG 2400×1260": ((2400, 1260), "RGBA", "PNG"),
}
WINDOW = 7  # Not a divisor of the codecs' blocks, so that their edges count.


def plainly(data, resampling=Resampling.HAMMING, gap=1, mode="RGB", format="WEBP", **options):
    picture = decode(data)
    size = fit(picture.size, pipeline.CARD_BOX)
    picture.draft(None, size)
    if mode not in (None, picture.mode):
        picture = picture.convert(mode)
    picture = picture.resize(size, resampling, reducing_gap=gap)
    return encode(picture, format, **{"quality": 80, "method": 0} | options)


WAYS = {
    "Linkcard": lambda data: pipeline.render(data, "card").webp,
    "Bicubic resampling, with alpha": partial(
        plainly, resampling=Resampling.BICUBIC, gap=1.5, mode=None
    ),
    "Box resampling": partial(plainly, resampling=Resampling.BOX),
    "WebP quality 70": partial(plainly, quality=70),
    "WebP method 1": partial(plainly, method=1),
    "JPEG quality 70": partial(plainly, format="JPEG", quality=70, optimize=True),
}


def ssim(first, second):
    """The mean structural similarity of brightness (Wang et al., 2004), over adjacent windows."""
    x, y = (picture.convert("L").convert("F") for picture in (first, second))
    products = {"xx": (x, x), "yy": (y, y), "xy": (x, y)}
    means = {"x": x.reduce(WINDOW), "y": y.reduce(WINDOW)} | {
        name: ImageMath.lambda_eval(lambda of: of["a"] * of["b"], a=a, b=b).reduce(WINDOW)
        for name, (a, b) in products.items()
    }
    return (
        ImageMath.lambda_eval(_similarity, **means).resize((1, 1), Resampling.BOX).getpixel((0, 0))
    )


def _similarity(mean):
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    product, squares = mean["x"] * mean["y"], mean["x"] * mean["x"] + mean["y"] * mean["y"]
    covariance, variances = mean["xy"] - product, mean["xx"] + mean["yy"] - squares
    return (product * 2 + c1) * (covariance * 2 + c2) / ((squares + c1) * (variances + c2))


def measure(way, data, ideal):
    started = time.process_time()
    made = way(data)
    return (time.process_time() - started) * 1000, len(made) / 1000, ssim(decode(made), ideal)


def main(folders):
    tuning.reuse_large_buffers()  # As a decoder does.
    folders = [tables.DOCUMENT.with_name("images"), *map(Path, folders)]
    files = [articles.photo(), *(path.read_bytes() for each in folders for path in each.iterdir())]
    found = defaultdict(list)
    for file in files:
        for source, (size, mode, format) in SOURCES.items():
            picture = ImageOps.fit(decode(file).convert(mode), size, centering=(0.5, 0))
            data = encode(picture, format, quality=85, compress_level=1)
            ideal = decode(data).resize(fit(size, pipeline.CARD_BOX), Resampling.LANCZOS)
            for name, way in WAYS.items():
                found[name, source].append(measure(way, data, ideal))
    print(f"Means of {len(files)} pictures: ms, KB and SSIM against Lanczos without compression.\n")
    rows = [[name, *(_cell(found[name, source]) for source in SOURCES)] for name in WAYS]
    print(tables.table(["", *SOURCES], rows))


def _cell(results):
    return "{:.0f} ms, {:.0f} KB, {:.3f}".format(*map(fmean, zip(*results, strict=True)))


if __name__ == "__main__":
    main(sys.argv[1:])
