"""Draws an SVG as a browser draws one in <img>: without scripts, files or requests."""

import io
import re
import zlib
from xml.etree import ElementTree

from PIL import Image

from fetcher.failures import Failure, FetchError
from imaging.pipeline.decoding import Size, fit

NAMESPACE = "http://www.w3.org/2000/svg"
MAX_UNPACKED_BYTES = 10 * 2**20
DEFAULT_SIZE = (300.0, 150.0)  # What browsers give a drawing that states none.

_GZIP = b"\x1f\x8b"
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe<|\xfe\xff\0<")
# resvg has no network code, but takes any other reference for the path of a file.
_EMBEDDED = re.compile(r"data:image/(?:png|jpe?g|gif|webp)(?:;[\w=;-]*)?,")
_OWN_ELEMENT = re.compile("#")
_LOADS_FILES = ("image", "feImage")
_LENGTH = re.compile(r"\s*(\d*\.?\d+(?:e[+-]?\d)?)\s*(px|pt|pc|in|cm|mm|)\s*", re.ASCII)
_PIXELS_IN = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}


def may_be_svg(data: bytes) -> bool:
    return data.startswith(_GZIP) or _START.match(data) is not None


def draw(data: bytes, box: Size, *, fill: bool = False) -> Image.Image:
    """The drawing at its stated size, within the box. It fills the box if it states no size."""
    import resvg_py  # Few images are SVG, and most processes never need the library.

    root = _parse(data)
    _drop_outside_references(root)
    _resize(root, box, fill=fill)
    png = resvg_py.svg_to_bytes(
        ElementTree.tostring(root, encoding="unicode"),
        dpi=96,
        skip_system_fonts=root.find(".//{*}text") is None,
        font_family="DejaVu Sans",
        sans_serif_family="DejaVu Sans",
        serif_family="DejaVu Serif",
        monospace_family="DejaVu Sans Mono",
    )
    picture = Image.open(io.BytesIO(png), formats=["PNG"])
    if picture.getbbox() is None:
        raise FetchError(Failure.UNREADABLE, "The SVG draws nothing.")
    return picture


def _parse(data: bytes) -> ElementTree.Element:
    """Parse with expat, which loads no external entity and bounds the growth of internal ones."""
    if data.startswith(_GZIP):
        data = zlib.decompressobj(wbits=31).decompress(data, MAX_UNPACKED_BYTES)
    root = ElementTree.fromstring(data.lstrip())
    if _local_name(root.tag) != "svg":
        raise FetchError(Failure.UNREADABLE, "The file is no image that we read.")
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = f"{{{NAMESPACE}}}{element.tag}"
    return root


def _drop_outside_references(root: ElementTree.Element) -> None:
    """Keep only references to the drawing's own elements, and to bitmaps that it embeds."""
    for element in root.iter():
        for name in [name for name in element.attrib if _local_name(name) == "href"]:
            reference = element.attrib[name].strip()
            allowed = _EMBEDDED if _local_name(element.tag) in _LOADS_FILES else _OWN_ELEMENT
            if not allowed.match(reference):
                del element.attrib[name]


def _resize(root: ElementTree.Element, box: Size, *, fill: bool) -> None:
    width, height = _pixels(root.get("width", "")), _pixels(root.get("height", ""))
    view = [_pixels(each) for each in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(view) != 2 or not all(view):
        view = [width or DEFAULT_SIZE[0], height or DEFAULT_SIZE[1]]
        root.set("viewBox", f"0 0 {view[0]} {view[1]}")
    fill = fill or not (width and height)
    if not (width and height):
        width, height = view
    scale = min(box[0] / width, box[1] / height) if fill else 1
    size = fit((max(1, round(width * scale)), max(1, round(height * scale))), box)
    root.attrib.update(width=str(size[0]), height=str(size[1]))


def _pixels(length: str) -> float:
    """Zero if the length is missing or relative."""
    match = _LENGTH.fullmatch(length)
    return float(match[1]) * _PIXELS_IN[match[2]] if match else 0


def _local_name(name: str) -> str:
    return name.rpartition("}")[2]
