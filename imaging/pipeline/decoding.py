"""Opening images and PDFs, with their size checked before their pixels are allocated."""

import io
import math
import re
import warnings
from contextlib import closing

from PIL import AvifImagePlugin, ExifTags, Image, UnidentifiedImageError
from PIL.Image import Transpose
from wcwidth import grapheme_boundary_before

from fetcher.failures import Failure, FetchError
from fetcher.jobs.rendition import MAX_TITLE_LENGTH
from imaging.pipeline.webp import webp_size

Size = tuple[int, int]

MAX_PIXELS = 40_000_000
QUARTER_TURNS = (
    Transpose.TRANSPOSE,
    Transpose.ROTATE_270,
    Transpose.TRANSVERSE,
    Transpose.ROTATE_90,
)

_FLIPS = (Transpose.FLIP_LEFT_RIGHT, Transpose.ROTATE_180, Transpose.FLIP_TOP_BOTTOM)
_TURNS = dict(enumerate(_FLIPS + QUARTER_TURNS, start=2))  # By EXIF orientation.
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?[\t-~]{0,1024}?%PDF-\d")  # Readers allow text before it.
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow checks it inside ICO and GIF files too.
AvifImagePlugin.DEFAULT_MAX_THREADS = 1  # One thread per core would count against the memory cap.


def open_image(data: bytes, formats: tuple[str, ...]) -> Image.Image:
    """Open the first frame. Only `formats` are tried: some of Pillow's run external programs."""
    too_large = FetchError(Failure.TOO_LARGE, "The image has more than 40 megapixels.")
    if math.prod(webp_size(data) or ()) > MAX_PIXELS:  # libwebp allocates before Pillow checks.
        raise too_large
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            return Image.open(io.BytesIO(data), formats=formats)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise too_large from None
    except UnidentifiedImageError:
        raise FetchError(Failure.UNREADABLE, "The file is no image that we read.") from None


def turn_to_upright(picture: Image.Image) -> Transpose | None:
    """The transposition that the EXIF orientation asks for, if any."""
    if picture.format == "PNG":
        picture.load()  # Or `getexif` loads it below, where a broken file's error is ignored.
    try:
        with warnings.catch_warnings(action="ignore"):
            return _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Browsers show an image whatever is wrong with its EXIF.
        return None


def fit(size: Size, box: Size) -> Size:
    """Scale a size down to fit the box, keeping its aspect ratio. It is never enlarged."""
    scale = min(box[0] / size[0], box[1] / size[1], 1)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def is_pdf(data: bytes) -> bool:
    return _PDF.match(data) is not None


def first_page(data: bytes, box: Size) -> tuple[Image.Image, str | None]:
    """A PDF's first page, as large as fits the box, and its title."""
    import pypdfium2  # Few links are PDFs, and most processes never need the library.

    with closing(pypdfium2.PdfDocument(data)) as document:
        page = document[0]
        width, height = page.get_size()
        # Just short of the box, because pdfium rounds the size up.
        scale = min(box[0] / width, box[1] / height) * (1 - 1e-6)
        picture = page.render(scale=scale).to_pil().convert("RGB")
        try:
            title = document.get_metadata_value("Title")
        except UnicodeError:
            title = ""
    title = _SPACE_OR_CONTROL.sub(" ", title).strip()
    if len(title) > MAX_TITLE_LENGTH:
        title = title[: grapheme_boundary_before(title, MAX_TITLE_LENGTH)] + "…"
    return picture, title or None
