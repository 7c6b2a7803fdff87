"""Re-encode an untrusted image as our own copy. Pure functions, meant to run in the sandbox."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from PIL import Image, ImageOps

from fetcher.failures import Failure, FetchError
from fetcher.jobs.rendition import MAX_HEIGHT, MAX_WIDTH, Rendition
from imaging.pipeline import colors, decoding, framing, placeholder, svg
from imaging.pipeline.decoding import Size
from imaging.pipeline.webp import webp_size

__all__ = ["convert", "render", "webp_size"]

CARD_BOX = (MAX_WIDTH, MAX_HEIGHT)
ICON_BOX = (128, 128)
MIN_CARD_SIDE = 50  # Smaller ones are tracking pixels, spacers and buttons.

CARD_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")
ICON_FORMATS = (*CARD_FORMATS, "ICO")


def render(data: bytes, purpose: Literal["card", "icon"]) -> Rendition:
    """An upright sRGB WebP without metadata, never enlarged. A card may also show a PDF."""
    with _as_fetch_errors():
        if purpose == "icon":
            return _rendition(_icon(data), quality=90)
        if decoding.is_pdf(data):
            picture, title = decoding.first_page(data, CARD_BOX)
        else:
            picture, title = _card_picture(data), None
        if min(picture.size) < MIN_CARD_SIDE:
            size = f"{picture.width}x{picture.height}"
            raise FetchError(Failure.UNREADABLE, f"The image is too small for a card ({size}).")
        return _rendition(picture, title=title)


def convert(webp: bytes, extension: Literal["webp", "jpg"], width: int | None) -> bytes:
    """A rendition as JPEG, or at most `width` wide, or both."""
    size = webp_size(webp)
    if extension == "webp" and size and (width is None or width >= size[0]):
        return webp
    with _as_fetch_errors():
        picture = _fitted(decoding.open_image(webp, ("WEBP",)), (width or MAX_WIDTH, MAX_HEIGHT))
        if extension == "webp":
            return _encode_webp(picture)
        return _encode(colors.on_white(picture), "JPEG", quality=85, optimize=True)


def _icon(data: bytes) -> Image.Image:
    if svg.may_be_svg(data):
        return _fitted(svg.draw(data, ICON_BOX, fill=True), ICON_BOX)
    return _fitted(_bitmap(data, ICON_FORMATS), ICON_BOX)


def _card_picture(data: bytes) -> Image.Image:
    picture = svg.draw(data, CARD_BOX) if svg.may_be_svg(data) else _bitmap(data, CARD_FORMATS)
    if framing.is_strip(picture.size) and min(picture.size) >= MIN_CARD_SIDE:
        ImageOps.exif_transpose(picture, in_place=True)
        picture = framing.part_of_strip(picture)
    return _fitted(picture, CARD_BOX)


def _bitmap(data: bytes, formats: tuple[str, ...]) -> Image.Image:
    if framing.is_cut_jpeg(data):
        return framing.open_cut_jpeg(data)
    return framing.telling_frame(decoding.open_image(data, formats))


def _fitted(picture: Image.Image, box: Size) -> Image.Image:
    """The picture upright, in sRGB and within the box."""
    turn = decoding.turn_to_upright(picture)
    size = decoding.fit(picture.size, box[::-1] if turn in decoding.QUARTER_TURNS else box)
    profile = picture.info.get("icc_profile")
    picture.draft(None, size)  # A JPEG can be decoded straight to a fraction of its size.
    picture = _shrink(colors.to_eight_bits(picture), size)
    picture = colors.to_srgb(picture, profile)
    picture.info.clear()
    return picture if turn is None else picture.transpose(turn)


def _shrink(picture: Image.Image, size: Size) -> Image.Image:
    if picture.size == size:
        return picture
    # Hamming reads half as many pixels as bicubic does, for nearly the same picture.
    return picture.resize(size, Image.Resampling.HAMMING, reducing_gap=1)


def _rendition(picture: Image.Image, quality: int = 80, title: str | None = None) -> Rendition:
    sample = placeholder.sample(picture)
    return Rendition(
        webp=_encode_webp(picture, quality),
        width=picture.width,
        height=picture.height,
        blurhash=placeholder.blurhash(sample, landscape=picture.width >= picture.height),
        color=placeholder.dominant_color(sample),
        title=title,
    )


def _encode_webp(picture: Image.Image, quality: int = 80) -> bytes:
    # Encoding is most of an image's cost, and method 2 adds half to save 8 to 20% of the bytes.
    return _encode(picture, "WEBP", quality=quality, method=0)


def _encode(picture: Image.Image, format: str, **options: int) -> bytes:
    output = io.BytesIO()
    picture.save(output, format, **options)
    return output.getvalue()


@contextmanager
def _as_fetch_errors() -> Iterator[None]:
    try:
        yield
    except (FetchError, MemoryError):
        raise
    except Exception as error:  # Decoders meet broken files with every kind of exception.
        raise FetchError(Failure.UNREADABLE, f"The file is broken: {error}"[:200]) from error
