import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction import checked, describe_file, is_page, sniff, title_from_url
from fetcher.extraction.page import MAX_TITLE, File

URL = "https://valley.example/files/bus%20times.pdf?v=2"


@pytest.mark.parametrize(
    ("header", "start", "media_type"),
    [
        ("Text/HTML; charset=utf-8", b"%PDF-", "text/html"),
        ("image/jpg", b"", "image/jpeg"),
        ("", b"", "text/html"),
        ("", b"\x00\x01\x02", "application/octet-stream"),
        ("text/plain", b"\xef\xbb\xbf\n<!DOCTYPE html>", "text/html"),
        ("text/plain", "<html>".encode("utf-16"), "text/html"),
        ("text/plain", b"Notes on <html>", "text/plain"),
        ("application/octet-stream", b"%PDF-1.7", "application/pdf"),
        ("binary/octet-stream", b"RIFF\n\0\0\0WEBP", "image/webp"),
        ("nonsense", b"\0\0\0\x1cftypavif", "image/avif"),
    ],
)
def test_the_bytes_decide_where_the_header_says_little(header, start, media_type):
    assert sniff(header, start) == media_type
    assert is_page(media_type) is (media_type == "text/html")


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ("inline", "bus times.pdf"),
        ('attachment; filename="../../a; b.pdf"', "a; b.pdf"),
        ("attachment; filename*=UTF-8''f%C3%A4hre.pdf; filename=fahre.pdf", "fähre.pdf"),
        ('attachment; filename="fÃ¤hre.pdf"', "fähre.pdf"),
        ("attachment; filename*=UTF-8''a%E2%80%AEfdp.exe", "afdp.exe"),
    ],
)
def test_a_file_is_named_by_its_header_or_its_address(disposition, name):
    headers = {"Content-Disposition": disposition, "Content-Length": "12"}
    page = describe_file(URL, "application/pdf", headers)
    assert (page.kind, page.title, page.file) == (
        "document",
        name,
        File(name, 12, "application/pdf"),
    )


@pytest.mark.parametrize(
    ("media_type", "kind", "images"),
    [("image/png", "image", [URL]), ("image/svg+xml", "image", [URL]), ("audio/ogg", "audio", [])],
)
def test_a_raster_image_is_its_own_picture(media_type, kind, images):
    page = describe_file(URL, media_type, {"content-length": "-1"})
    assert (page.kind, [image.url for image in page.images], page.file.size) == (kind, images, None)


@given(
    st.lists(
        st.sampled_from(
            ["filename", "*", "*0", "=", "'", '"', ";", "%00", "\0", "\n", "ä", "€", "idna"]
        )
    )
)
def test_any_disposition_gives_a_plain_name(parts):
    page = describe_file(URL, "application/pdf", {"content-disposition": "a;" + "".join(parts)})
    assert page.title
    assert checked(page) == page


@pytest.mark.parametrize(
    ("url", "title"),
    [
        ("https://www.valley.example/", "valley.example"),
        (
            "https://valley.example/news/old-mill_turns-123456.html",
            "Old mill turns – valley.example",
        ),
        ("https://valley.example/caf%C3%A9-menu/41?a=b", "Café menu – valley.example"),
        ("https://valley.example/watch?v=a", "valley.example"),
        ("https://xn--mnchen-3ya.example/", "münchen.example"),
        ("https://пример.рф/", "пример.рф"),
        ("https://xn--pple-43d.com/", "xn--pple-43d.com"),
        ("https://xn--80ak6aa92e.com/", "xn--80ak6aa92e.com"),
    ],
)
def test_a_plain_card_is_titled_by_its_address(url, title):
    assert title_from_url(url) == title


@given(st.text())
def test_any_address_gives_a_short_title(path):
    assert 0 < len(title_from_url(f"https://valley.example/{path * 50}")) <= MAX_TITLE
