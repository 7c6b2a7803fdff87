"""Headers and content encodings that browsers read give cards."""

import functools
import zlib

import pytest

from tests.support.asking import card_of
from tests.support.routes import compress
from tests.support.sites import page

HTML = page("The old mill")["body"].encode()


def packed(*encodings):
    return functools.reduce(compress, encodings, HTML)


@pytest.mark.parametrize(
    "headers",
    [
        {f"X-Tag-{number}": "a" for number in range(1500)},
        {"Content-Security-Policy": "a" * 200_000},
        {"Set-Cookie": [f"c{number}=1" for number in range(300)]},
    ],
    ids=["many", "long", "cookies"],
)
def test_what_follows_many_or_long_headers_is_read(api, site, headers):
    site.routes["/"] = {"status": 302, "headers": headers | {"Location": "/next"}}
    site.routes["/next"] = {"headers": headers, "body": HTML, "chunked": 50, "compress": "gzip"}
    assert card_of(api, site.url())["title"] == "The old mill"


def test_a_flood_of_headers_is_refused(api, site):
    site.routes["/"] = page() | {"headers": {"X": ["a"] * 2001}}
    assert card_of(api, site.url())["reason"] == "connection"


def test_a_blank_first_line_and_a_repeated_transfer_encoding_are_read(api, site):
    head = b"\r\nHTTP/1.1 200\r\nTransfer-Encoding: chunked, chunked\r\n\r\n"
    site.routes["/"] = {"raw": b"%b%x\r\n%b\r\n0\r\n\r\n" % (head, len(HTML), HTML)}
    assert card_of(api, site.url())["title"] == "The old mill"


def test_odd_content_encodings_are_read(api, site):
    cases = [
        *((name, HTML) for name in ("", "none", "identity", "UTF-8", "identity, identity")),
        *((name, packed("gzip")) for name in ("GZIP", "x-gzip", "gzip,", "gzip,aws-chunked")),
        ("gzip", packed("gzip") + b"\n<!-- cached -->"),
        ("gzip", packed("gzip")[:-8]),
        ("deflate", zlib.compress(HTML, wbits=-15)),
        (["gzip", "gzip"], packed("gzip", "gzip")),
        ("zstd, deflate, br", packed("zstd", "deflate", "br")),
    ]
    for number, (names, body) in enumerate(cases):
        site.routes[f"/{number}"] = {"headers": {"Content-Encoding": names}, "body": body}
        assert card_of(api, site.url(f"/{number}"))["title"] == "The old mill", names
