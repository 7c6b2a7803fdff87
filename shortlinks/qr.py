"""A short link's QR code. It holds the short address alone, so it tells nothing of the target."""

import io
import re

import segno
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from PIL import Image, ImageColor

from shortlinks.errors import InvalidLink
from shortlinks.models import ShortLink

# White, and not transparent, because scanners need the contrast whatever is behind the code.
BLACK, WHITE = "#000000", "#ffffff"
TRANSPARENT = "transparent"
DEFAULT_PNG_SIZE = 512
MIN_SIZE, MAX_SIZE = 32, 4096
CONTENT_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


def svg(
    link: ShortLink, size: int | None = None, color: str = BLACK, background: str = WHITE
) -> bytes:
    """Without a size, it fills whatever it is put in. Raises `InvalidLink`."""
    dark, light = _colors(color, background)
    file = io.BytesIO()
    _code(link).save(
        file, kind="svg", scale=8, dark=dark, light=light, omitsize=True, xmldecl=False
    )
    sized = b'<svg width="%d" height="%d" ' % (size, size) if size else b"<svg "
    return file.getvalue().replace(b"<svg ", sized, 1)


def png(
    link: ShortLink, size: int | None = None, color: str = BLACK, background: str = WHITE
) -> bytes:
    """Exactly `size` pixels wide. Modules are whole pixels, and the margin takes the rest."""
    dark, light = _colors(color, background)
    size, code = size or DEFAULT_PNG_SIZE, _code(link)
    modules = int(code.symbol_size()[0])
    if size < modules:
        raise InvalidLink("size", f"This link's QR code needs a size of at least {modules}.")
    drawn = Image.frombytes("P", (modules, modules), b"".join(map(bytes, code.matrix_iter())))
    width = size - size % modules
    image = Image.new("P", (size, size))
    image.putpalette([*ImageColor.getrgb(light or WHITE), *ImageColor.getrgb(dark)])
    image.paste(drawn.resize((width, width), Image.Resampling.NEAREST), ((size - width) // 2,) * 2)
    file = io.BytesIO()
    image.save(file, "PNG", transparency=None if light else 0)
    return file.getvalue()


def download(
    link: ShortLink,
    kind: str,
    size: int | None = None,
    color: str = BLACK,
    background: str = WHITE,
) -> HttpResponse:
    """A response that a browser saves as a file. `kind` is "svg" or "png"."""
    body = (svg if kind == "svg" else png)(link, size, color, background)
    disposition = content_disposition_header(True, f"{link.code.replace('/', '-')}.{kind}")
    return HttpResponse(body, CONTENT_TYPES[kind], headers={"Content-Disposition": disposition})


def _code(link: ShortLink) -> segno.QRCode:
    return segno.make_qr(link.short_url, error="m")


def _colors(color: str, background: str) -> tuple[str, str | None]:
    dark = _color("color", color or BLACK)
    background = background or WHITE
    light = None if background.strip().lower() == TRANSPARENT else _color("background", background)
    if dark == light:
        raise InvalidLink("color", "The color and the background are the same.")
    return dark, light


def _color(field: str, text: str) -> str:
    """A CSS colour name, or hex digits with or without "#", as #rrggbb."""
    text = text.strip().lower()
    if re.fullmatch(r"#?(?:[0-9a-f]{3}){1,2}", text):
        text = f"#{text.removeprefix('#')}"
    elif not (text.isalpha() and text in ImageColor.colormap):
        raise InvalidLink(
            field, f"{field}: Give hex digits such as 1d4ed8, or a name such as navy."
        )
    return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(text))
