"""Re-encode an untrusted image as our own copy. Pure functions, meant to run in the sandbox."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from PIL import Image

from fetcher.failures import Failure, FetchError
from fetcher.jobs.rendition import MAX_HEIGHT, MAX_WIDTH, Rendition
from imaging.pipeline import colors, decoding, placeholder
from imaging.pipeline.decoding import Size
from imaging.pipeline.webp import webp_size

__all__ = ["convert", "render", "webp_size"]

CARD_BOX = (MAX_WIDTH, MAX_HEIGHT)
ICON_BOX = (128, 128)
MIN_CARD_SIDE = 50  # Smaller ones are tracking pixels, spacers and buttons.

CARD_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF")
ICON_FORMATS = (*CARD_FORMATS, "ICO")


def render(data: bytes, purpose: Literal["card", "icon"]) -> Rendition:
    """An upright sRGB WebP without metadata, never enlarged. A card may also show a PDF."""
    with _as_fetch_errors():
        if purpose == "icon":
            return _rendition(_picture(data, ICON_FORMATS, ICON_BOX), quality=90)
        if decoding.is_pdf(data):
            picture, title = decoding.first_page(data, CARD_BOX)
        else:
            picture, title = _picture(data, CARD_FORMATS, CARD_BOX), None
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
        picture = _picture(webp, ("WEBP",), (width or MAX_WIDTH, MAX_HEIGHT))
        if extension == "webp":
            return _encode_webp(picture)
        return _encode(colors.on_white(picture), "JPEG", quality=85, optimize=True)


def _picture(data: bytes, formats: tuple[str, ...], box: Size) -> Image.Image:
    picture = decoding.open_image(data, formats)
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
    return picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=1.5)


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
