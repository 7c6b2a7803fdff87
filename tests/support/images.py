"""Images and PDFs made for tests."""

import functools
import io
import struct
import zlib

from PIL import ExifTags, Image


def encode(picture, format="PNG", **options):
    output = io.BytesIO()
    picture.save(output, format, **options)
    return output.getvalue()


def decode(data):
    return Image.open(io.BytesIO(data))


@functools.lru_cache(maxsize=64)
def make_image(width, height, format="JPEG", mode="RGB", exif_orientation=None):
    """Smooth gradients, which differ in every corner."""
    ramp = Image.linear_gradient("L")
    picture = Image.merge("RGB", [ramp, ramp.rotate(90), Image.radial_gradient("L")])
    options = {}
    if exif_orientation:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Orientation] = exif_orientation
    return encode(picture.resize((width, height)).convert(mode), format, **options)


def pixel_bomb(width=30_000, height=30_000):
    """A PNG of a few bytes that claims to be this large."""
    png = encode(Image.new("1", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def make_pdf(title=None, size=(595, 842), color="navy"):
    """One page of one colour, with its size in points."""
    return encode(Image.new("RGB", size, color), "PDF", title=title)
