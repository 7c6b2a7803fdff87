import functools
import socket
import threading
import time
import tracemalloc
import zlib
from http.cookiejar import CookieJar
from random import Random

import pytest

from fetcher.client import Body, Deadline, get
from fetcher.failures import Failure
from tests.support.fetching import failure_of, fetch
from tests.support.routes import MEGABYTE, compress
from tests.support.sites import Listener, Site, eventually, redirect

pytestmark = pytest.mark.usefixtures("mock_web")

ENCODINGS = ["gzip", "deflate", "br", "zstd"]
TEXT = Random(1).randbytes(200_000).hex().encode()


@pytest.fixture(params=["http", "https"])
def site(request):
    with Site(tls=request.param == "https") as site:
        yield site
        assert eventually(lambda: site.open_connections == 0), "The socket was left open."


def test_gives_status_headers_and_body(site):
    site.routes["/"] = {"status": 404, "headers": {"X-Kind": ["a", "b"]}, "body": "Gone"}
    with get(site.url(), headers={"User-Agent": "Bot"}, deadline=Deadline(10)) as response:
        assert (response.status, response.headers["x-kind"]) == (404, "a, b")
        assert response.read(100) == Body(b"Gone")
    assert site.requests[0].headers["User-Agent"] == "Bot"
    assert site.requests[0].headers["Host"] == f"{site.host}:{site.port}"


@pytest.mark.parametrize("path", ["/%7e%2F%e4?b=%zz&a=100%", "/a?", "//a//b", "/[a]?q={b}|^"])
def test_sends_the_url_byte_for_byte(site, path):
    fetch(site.url(path + "#fragment"))
    assert site.requests[0].path == path


def test_a_line_break_in_a_header_adds_no_header(site):
    fetch(site.url(), headers={"Accept-Language": "de\r\nX-Extra: 1"})
    assert "X-Extra" not in site.requests[0].headers


@pytest.mark.parametrize("location", ["/voilà", "/東京", "http://[broken"])
def test_hands_back_a_redirect_without_following_or_draining_it(site, location):
    site.routes["/"] = redirect(location) | {"stall": True}
    with get(site.url(), headers={}, deadline=Deadline(10)) as response:
        assert (response.status, response.headers["location"]) == (302, location)
    assert len(site.requests) == 1


def test_skips_early_hints(site):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
    site.routes["/"] = {"raw": hints + b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"}
    assert fetch(site.url()) == Body(b"hi")


def headers_of(site, lines):
    site.routes["/"] = {"raw": b"HTTP/1.1 302 Found\r\n" + lines + b"\r\n\r\n"}
    with get(site.url(), headers={}, deadline=Deadline(10)) as response:
        return response.headers


@pytest.mark.parametrize(
    "line", [b"X Y: z", b"no colon", b": z", b"\xe4: z", b"From x", b"X Y: z\r\n folded", b"\r"]
)
def test_a_malformed_header_line_is_skipped(site, line):
    lines = b"%s\r\nA: 1\r\n%s\r\nLocation: /next" % (line, line)
    assert headers_of(site, lines) == {"a": "1", "location": "/next"}


def test_untidy_header_lines_are_read(site):
    lines = b"A : 1\nB: 2\r\n\t3\r\nC: 4\r5\r\nD: 6"
    assert headers_of(site, lines) == {"a": "1", "b": "2 3", "c": "4 5", "d": "6"}


def test_a_flood_of_malformed_header_lines_is_refused(site):
    site.routes["/"] = {"raw": b"HTTP/1.1 200 OK\r\n" + b"x\r\n" * 101 + b"\r\n"}
    assert failure_of(site.url()) == Failure.CONNECTION


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("text/plain; charset=utf-8", "text/html", "text/html"),
        ("text/html; charset=utf-8", "text/html; charset=gbk", "text/html; charset=gbk"),
        ("text/html; charset=gbk", "text/html", "text/html; charset=gbk"),
        ("text/html", "*/*", "text/html"),
    ],
)
def test_the_last_content_type_counts(site, first, second, expected):
    lines = f"Content-Type: {first}\r\nContent-Type: {second}".encode()
    assert headers_of(site, lines) == {"content-type": expected}


def test_cookies_stay_with_their_jar_and_their_site(site):
    site.routes["/"] = {"headers": {"Set-Cookie": ["a=1", "b=é"]}}
    jar = CookieJar()
    with Site() as other:
        for url, cookies in [(site.url(), jar)] * 2 + [(site.url(), None), (other.url(), jar)]:
            fetch(url, cookies=cookies)
    sent = [request.headers["Cookie"] for request in site.requests + other.requests]
    assert sent == [None, "a=1; b=é".encode().decode("latin-1"), None, None]


def test_ignores_proxy_variables(site, monkeypatch):
    site.routes["/"] = {"body": "direct"}
    with Listener() as proxy:
        monkeypatch.setenv(f"{site.scheme}_proxy", proxy.origin)
        assert fetch(site.url()).data == b"direct"
    assert proxy.connections == 0


@pytest.mark.parametrize("framing", [{}, {"chunked": 1000}])
@pytest.mark.parametrize("encoding", [None, *ENCODINGS])
def test_peeks_and_then_reads_the_whole_unpacked_body(site, encoding, framing):
    site.routes["/"] = {"body": TEXT, "compress": encoding, **framing}
    with get(site.url(), headers={}, deadline=Deadline(10)) as response:
        assert response.peek(512) == TEXT[:512]
        assert response.read(len(TEXT)) == Body(TEXT)


def test_one_byte_past_the_limit_is_too_large(site):
    site.routes["/"] = {"body": "12345"}
    assert fetch(site.url(), limit=4) == Body(b"1234", Failure.TOO_LARGE)


def test_an_endless_body_ends_at_the_limit(site):
    site.routes["/"] = {"body": "start", "endless": True}
    assert fetch(site.url()) == Body(b"start".ljust(MEGABYTE), Failure.TOO_LARGE)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_compression_bomb_is_never_unpacked_whole(site, encoding):
    bomb = compress(b"start", encoding, 64 * MEGABYTE)
    site.routes["/"] = {"body": bomb, "headers": {"Content-Encoding": encoding}}
    tracemalloc.start()
    try:
        body = fetch(site.url())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (body.data[:6], len(body.data), body.cut_by) == (b"start ", MEGABYTE, Failure.TOO_LARGE)
    assert peak < 8 * MEGABYTE


def test_endless_input_that_unpacks_to_nothing_ends_at_the_limit(site):
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(b"start") + packer.flush(zlib.Z_SYNC_FLUSH)
    empty_blocks = b"\x00\x00\x00\xff\xff" * 4000
    headers = {"Content-Encoding": "gzip"}
    site.routes["/"] = {"headers": headers, "body": start, "endless": empty_blocks}
    assert fetch(site.url()) == Body(b"start", Failure.TOO_LARGE)


def test_endless_trailers_end_at_the_limit(site):
    headers = {"Transfer-Encoding": "chunked"}
    site.routes["/"] = {
        "headers": headers,
        "body": "2\r\nhi\r\n0\r\n",
        "endless": b"a: b\r\n" * 999,
    }
    body = fetch(site.url())
    assert body.data == b"hi"
    assert body.cut_by in (Failure.TOO_LARGE, Failure.CONNECTION)  # Newer Pythons stop first.


def test_a_flood_of_tiny_chunks_is_cut_short(site):
    site.routes["/"] = {"body": "x" * 50_000, "chunked": 1}
    assert fetch(site.url()).cut_by == Failure.TOO_LARGE


def test_too_many_layers_of_compression_are_refused(site):
    packed = functools.reduce(compress, ["gzip"] * 4, b"hi")
    site.routes["/"] = {"body": packed, "headers": {"Content-Encoding": ["gzip"] * 4}}
    assert fetch(site.url()) == Body(b"", Failure.UNREADABLE)


def test_an_inner_layer_that_unpacks_to_nothing_ends_at_the_limit(site):
    packer = zlib.compressobj(wbits=31)
    inner = packer.compress(b"start") + packer.flush(zlib.Z_SYNC_FLUSH)
    packed = compress(inner + b"\x00\x00\x00\xff\xff" * MEGABYTE, "br")
    site.routes["/"] = {"body": packed, "headers": {"Content-Encoding": "gzip, br"}}
    assert fetch(site.url()) == Body(b"start", Failure.TOO_LARGE)


@pytest.mark.parametrize("route", [{"drip_headers": 0.1}, {"gate": threading.Event()}])
def test_slow_headers_end_at_the_deadline(site, route):
    site.routes["/"] = route
    assert failure_of(site.url(), seconds=0.3) == Failure.TIMEOUT


def test_a_dripping_body_keeps_what_arrived(site):
    site.routes["/"] = {"body": "start" + "." * 999, "drip": 0.05, "drip_after": 5}
    body = fetch(site.url(), seconds=1)
    assert body.data.startswith(b"start.")
    assert body.cut_by == Failure.TIMEOUT


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_half_a_compressed_body_keeps_what_arrived(encoding):
    packed = compress(TEXT, encoding)
    route = {"body": packed[: len(packed) // 2], "headers": {"Content-Encoding": encoding}}
    with Site({"/": route | {"stall": True}}) as site:
        body = fetch(site.url(), seconds=1)
    assert TEXT.startswith(body.data)
    assert len(body.data) > len(TEXT) // 4
    assert body.cut_by == Failure.TIMEOUT


def test_a_silent_tls_handshake_ends_at_the_deadline():
    with socket.create_server(("127.8.255.1", 0)) as silent:
        url = f"https://127.8.255.1:{silent.getsockname()[1]}/"
        assert failure_of(url, seconds=0.2) == Failure.TIMEOUT


def test_a_passed_deadline_makes_no_connection(site):
    deadline = Deadline(0.001)
    time.sleep(0.002)
    assert (deadline.passed, deadline.remaining) == (True, 0)
    assert failure_of(site.url(), seconds=0) == Failure.TIMEOUT
    assert site.connections == 0


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (b"Content-Length: 99\r\n\r\nhi", Body(b"hi", Failure.CONNECTION)),
        (b"Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\nzz\r\n", Body(b"hi", Failure.CONNECTION)),
        (b"Content-Encoding: gzip\r\n\r\nplain text", Body(b"", Failure.UNREADABLE)),
        (b"Content-Encoding: utf-8\r\n\r\nhi", Body(b"hi")),
        (b"Content-Length: many\r\n\r\nhi", Body(b"hi")),
    ],
)
def test_a_faulty_body_is_reported_and_never_raised(site, rest, expected):
    site.routes["/"] = {"raw": b"HTTP/1.1 200 OK\r\n" + rest}
    assert fetch(site.url()) == expected


@pytest.mark.parametrize("raw", [b"", b"SSH-2.0-Server\r\n", b"HTTP/1.1 2000 OK\r\n\r\n"])
def test_an_answer_that_is_not_http_is_a_connection_failure(site, raw):
    site.routes["/"] = {"raw": raw}
    assert failure_of(site.url()) == Failure.CONNECTION


def test_endless_headers_are_too_large(site):
    site.routes["/"] = {"headers": {f"X-{n}": "x" * 50_000 for n in range(20)}}
    assert failure_of(site.url()) == Failure.TOO_LARGE


def test_a_closed_port_is_a_connection_failure():
    with Site() as site:
        pass
    assert failure_of(site.url()) == Failure.CONNECTION
