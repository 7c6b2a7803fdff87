"""Chooses what a card shows of an animation, a long strip or a JPEG that is cut short."""

from contextlib import suppress

from PIL import Image, ImageChops, ImageSequence, ImageStat

from fetcher.failures import Failure, FetchError
from imaging.pipeline import colors, decoding

MAX_FRAMES = 100
MAX_FRAME_PIXELS = 60_000_000  # Of all the frames that are looked at.
BLANK_CONTRAST = 3  # The standard deviation of grey, out of 255, below which nothing shows.

STRIP_RATIO = 20  # Of the long side to the short one.
SHOWN_TALLNESS, SHOWN_WIDENESS = 2, 4

LEAST_SHARE_OF_JPEG = 0.75
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8\xff", b"\xff\xda", b"\xff\xd9"
_JPEG_BLOCK = 16  # The most rows in the band of blocks that the cut leaves partly grey.


def telling_frame(picture: Image.Image) -> Image.Image:
    """The first frame or, if that is blank, the early frame with the most contrast."""
    if picture.format == "MPO" or not getattr(picture, "is_animated", False):
        return picture
    if _contrast(picture) >= BLANK_CONTRAST:
        return picture
    best, highest = picture.copy(), float(BLANK_CONTRAST)
    count = min(MAX_FRAMES, MAX_FRAME_PIXELS // (picture.width * picture.height))
    with suppress(OSError, ValueError, SyntaxError):  # A broken frame ends the animation.
        for _, frame in zip(range(count), ImageSequence.Iterator(picture), strict=False):
            if (contrast := _contrast(frame)) > highest:
                best, highest = frame.copy(), contrast
    return best


def is_strip(size: tuple[int, int]) -> bool:
    """Whether the picture would be a sliver if it were shown whole."""
    return max(size) > STRIP_RATIO * min(size)


def part_of_strip(picture: Image.Image) -> Image.Image:
    """The top of a tall picture, where a comic or a screenshot starts, or a wide one's middle."""
    width, height = picture.size
    if height > width:
        return picture.crop((0, 0, width, SHOWN_TALLNESS * width))
    left = (width - SHOWN_WIDENESS * height) // 2
    return picture.crop((left, 0, width - left, height))


def is_cut_jpeg(data: bytes) -> bool:
    return data.startswith(_JPEG_START) and data.rfind(_JPEG_END) < data.rfind(_JPEG_SCAN)


def open_cut_jpeg(data: bytes) -> Image.Image:
    """The rows that a cut file has or, if it is progressive, the passes that are whole."""
    picture = decoding.open_image(data + _JPEG_END, ("JPEG",))
    if picture.info.get("progressive"):
        return decoding.open_image(data[: data.rfind(_JPEG_SCAN)] + _JPEG_END, ("JPEG",))
    return _without_missing_rows(picture)


def _without_missing_rows(picture: Image.Image) -> Image.Image:
    """Crop the grey with which libjpeg fills a cut file. Refuses one that lacks too much."""
    width, height = picture.size
    grey = Image.new(picture.mode, picture.size, (128,) * len(picture.getbands()))
    drawn = ImageChops.difference(picture, grey).point(lambda value: value > 1).getbbox()
    rows = drawn[3] if drawn else 0
    if rows < height * LEAST_SHARE_OF_JPEG:
        raise FetchError(Failure.UNREADABLE, "Too much of the image is missing.")
    if picture.getpixel((width - 1, height - 1)) != grey.getpixel((0, 0)):
        return picture
    return picture.crop((0, 0, width, max(1, rows - _JPEG_BLOCK - 4)))  # Its grey bleeds upwards.


def _contrast(frame: Image.Image) -> float:
    sample = frame.resize((64, 64), Image.Resampling.NEAREST).convert("RGBA")
    return ImageStat.Stat(colors.on_white(sample).convert("L")).stddev[0]
