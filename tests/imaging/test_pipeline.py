import struct
from contextlib import suppress

import blurhash
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageChops, ImageCms, ImageOps, ImageStat

from fetcher import sandbox
from fetcher.failures import Failure, FetchError
from fetcher.jobs.rendition import Rendition
from imaging.pipeline import convert, render, webp_size
from tests.support.images import decode, encode, make_image, make_pdf, pixel_bomb

FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF"]
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def shown(data, purpose="card"):
    return decode(render(data, purpose).webp)


def failure_of(data, purpose="card"):
    with pytest.raises(FetchError) as caught:
        render(data, purpose)
    return caught.value.failure


def near(*color):
    return pytest.approx(color, abs=8)


def difference(one, other):
    return max(ImageStat.Stat(ImageChops.difference(one, other)).mean)


def half_transparent():
    picture = Image.new("RGBA", (100, 100))
    picture.paste("red", (50, 0, 100, 100))
    return picture


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_gives_a_valid_rendition_in_the_sandbox(format):
    rendition = sandbox.run(render, make_image(300, 200, format), "card", domain="site.test")
    assert (rendition.width, rendition.height) == webp_size(rendition.webp) == (300, 200)
    assert msgspec.json.decode(msgspec.json.encode(rendition), type=Rendition) == rendition


@pytest.mark.parametrize(
    ("size", "orientation", "expected"),
    [
        ((2400, 1260), None, (1200, 630)),
        ((300, 4800), None, (150, 2400)),
        ((2000, 400), 6, (400, 2000)),
        ((400, 2400), 6, (1200, 200)),
    ],
)
def test_the_upright_image_is_fitted_to_the_box(size, orientation, expected):
    assert shown(make_image(*size, exif_orientation=orientation)).size == expected


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_ends_upright(format, orientation):
    data = make_image(90, 60, format, exif_orientation=orientation)
    expected = ImageOps.exif_transpose(decode(data))
    assert shown(data).size == expected.size
    assert difference(shown(data), expected) < 5


@pytest.mark.parametrize("format", FORMATS)
def test_metadata_is_gone(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "secret"
    extras = {"exif": exif, "comment": b"secret", "xmp": b"secret", "icc_profile": SRGB}
    webp = render(encode(Image.new("RGB", (60, 60)), format, **extras), "card").webp
    for copy in (webp, convert(webp, "jpg", None)):
        assert b"secret" not in copy
        assert not decode(copy).info.get("icc_profile")


@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP", "AVIF"])
def test_transparency_is_kept_and_is_white_in_a_jpeg(format):
    rendition = render(encode(half_transparent(), format), "card")
    assert decode(rendition.webp).getpixel((10, 50))[3] == 0
    assert decode(convert(rendition.webp, "jpg", None)).getpixel((10, 50)) == near(255, 255, 255)
    assert tuple(bytes.fromhex(rendition.color[1:])) == near(255, 0, 0)


@pytest.mark.parametrize(
    ("mode", "color", "format", "expected"),
    [
        ("I;16", 0x8000, "PNG", (128, 128, 128)),
        ("1", 1, "PNG", (255, 255, 255)),
        ("L", 50, "JPEG", (50, 50, 50)),
        ("LA", (50, 255), "PNG", (50, 50, 50)),
        ("CMYK", (255, 0, 0, 0), "JPEG", (0, 255, 255)),
    ],
)
def test_other_pixel_formats_keep_their_colour(mode, color, format, expected):
    data = encode(Image.new(mode, (1300, 100), color), format)
    assert shown(data).getpixel((30, 30)) == near(*expected)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    swapped = SRGB.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    red = Image.new("RGB", (60, 60), "red")
    assert shown(encode(red, icc_profile=swapped)).getpixel((9, 9)) == near(0, 0, 255)
    assert shown(encode(red, icc_profile=b"broken")).getpixel((9, 9)) == near(255, 0, 0)


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_gives_its_first_frame(format):
    red, blue = (Image.new("RGB", (60, 60), color) for color in ("red", "blue"))
    picture = shown(encode(red, format, save_all=True, append_images=[blue]))
    assert (picture.n_frames, picture.getpixel((9, 9))) == (1, near(255, 0, 0))


def test_pixel_bombs_are_refused_by_their_header():
    webp = bytearray(encode(half_transparent(), "WEBP"))
    webp[24:30] = (15_999).to_bytes(3, "little") * 2
    png = pixel_bomb()
    ico = struct.pack("<3H4B2H2I", 0, 1, 1, 16, 16, 0, 0, 1, 32, len(png), 22) + png
    for data in (png, pixel_bomb(8000, 5001), bytes(webp), ico):
        assert failure_of(data, "icon") == Failure.TOO_LARGE


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        make_image(99, 99, "EPS"),
        make_image(99, 99, "TIFF"),
        make_image(400, 400)[:2000],
        make_image(400, 400, "PNG")[:2000],
        make_pdf()[:500],
    ],
    ids=["empty", "svg", "eps", "tiff", "cut jpeg", "cut png", "cut pdf"],
)
def test_broken_and_foreign_files_are_unreadable(data):
    assert failure_of(data) == Failure.UNREADABLE


def test_a_tiny_image_is_no_card_but_may_be_an_icon():
    with pytest.raises(FetchError, match=r"too small for a card \(16x16\)"):
        render(make_image(16, 16), "card")
    assert shown(make_image(16, 16), "icon").size == (16, 16)


@pytest.mark.parametrize("format", ["ICO", "PNG"])
def test_an_icon_is_at_most_128_pixels(format):
    assert shown(make_image(256, 256, format), "icon").size == (128, 128)


def test_a_pdf_gives_its_first_page_and_a_clean_title():
    rendition = render(make_pdf(" Jahres\nbericht\x07 für 2024", size=(600, 300)), "card")
    assert (rendition.title, rendition.width) == ("Jahres bericht für 2024", 1200)
    assert decode(rendition.webp).getpixel((600, 300)) == near(0, 0, 128)
    assert render(make_pdf(size=(100, 1000)), "card").title is None
    assert failure_of(make_pdf(), "icon") == Failure.UNREADABLE


@pytest.mark.parametrize(("size", "components"), [((64, 50), (4, 3)), ((50, 64), (3, 4))])
def test_the_blurhash_looks_like_that_of_the_reference_library(size, components):
    def drawn(text):
        pixels = blurhash.decode(text, 16, 16)
        return Image.frombytes("RGB", (16, 16), bytes(v for row in pixels for p in row for v in p))

    data = make_image(*size, "PNG")
    picture = decode(data)
    rows = [[picture.getpixel((x, y)) for x in range(size[0])] for y in range(size[1])]
    ours = render(data, "card").blurhash
    assert blurhash.components(ours) == components
    assert difference(drawn(ours), drawn(blurhash.encode(rows, *components))) < 8


def test_the_colour_is_the_commonest_and_not_the_mean():
    picture = Image.new("RGB", (160, 160), "#204080")
    picture.paste("yellow", (0, 0, 160, 60))
    assert render(encode(picture), "card").color == "#204080"


@pytest.mark.parametrize(("extension", "format"), [("webp", "WEBP"), ("jpg", "JPEG")])
@pytest.mark.parametrize(
    ("width", "size"), [(320, (320, 160)), (640, (400, 200)), (None, (400, 200))]
)
def test_copies_are_never_enlarged(extension, format, width, size):
    copy = decode(convert(make_image(400, 200, "WEBP"), extension, width))
    assert (copy.format, copy.size) == (format, size)


@pytest.mark.parametrize(("mode", "lossless"), [("RGB", False), ("RGB", True), ("RGBA", False)])
def test_the_size_of_each_kind_of_webp_is_read_from_its_header(mode, lossless):
    data = encode(Image.new(mode, (301, 7)), "WEBP", lossless=lossless)
    assert webp_size(data) == (301, 7)
    assert webp_size(data[:20]) is webp_size(make_image(9, 9)) is None


@given(st.sampled_from([*FORMATS, "ICO"]), st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_a_rendition_or_a_fetch_error(format, at, damage):
    data = make_image(32, 32, format)
    with suppress(FetchError):
        rendition = render(data[:at] + damage + data[at + len(damage) :], "icon")
        assert webp_size(rendition.webp) == (rendition.width, rendition.height)
