from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.proxy.request import BadRequest, ProxyRequest, parse_request


def head(*lines):
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


@pytest.mark.parametrize(
    ("place", "host", "port"),
    [
        ("Site.test:443", "site.test", 443),
        ("site.test:80", "site.test", 80),
        ("site.test:0", "site.test", 0),
        ("[0::1]:8443", "[::1]", 8443),
        ("0x7f.1:443", "127.0.0.1", 443),
    ],
)
def test_a_tunnel_names_its_host_in_the_usual_spelling(place, host, port):
    assert parse_request(head(f"CONNECT {place} HTTP/1.1")) == ProxyRequest(host, port, None)


def test_a_plain_request_is_rewritten_for_the_site():
    request = parse_request(
        head(
            "GET http://site.test:8080/a%zz? HTTP/1.1",
            "Host: other.test",
            "Proxy-Authorization: Basic c2VjcmV0",
            "Connection: keep-alive, X-Hop",
            "X-Hop: 1",
            "Upgrade: websocket",
            "Cookie:  a=\xe9 ",
        )
    )
    lines = ["GET /a%zz? HTTP/1.1", "Host: site.test:8080", "Cookie: a=\xe9", "Connection: close"]
    assert request == ProxyRequest("site.test", 8080, head(*lines))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["GET / HTTP/1.1"], "whole http"),
        (["GET https://site.test/ HTTP/1.1"], "use CONNECT"),
        (["GET http://me:secret@site.test/ HTTP/1.1"], "user name"),
        (["GET http://site.test/ HTTP/2.0"], "request line"),
        (["GET http://site.test/a b HTTP/1.1"], "request line"),
        (["POST http://site.test/ HTTP/1.1"], "Only CONNECT"),
        (["CONNECT site.test HTTP/1.1"], "host and a port"),
        (["CONNECT a.test/b.test:443 HTTP/1.1"], "host and a port"),
        (["CONNECT a.test@b.test:443 HTTP/1.1"], "host and a port"),
        (["CONNECT site.test:65536 HTTP/1.1"], "cannot be parsed"),
        (["GET http://site.test/ HTTP/1.1", "Content-Length: 5"], "body"),
        (["GET http://site.test/ HTTP/1.1", "Transfer-Encoding: chunked"], "body"),
        (["GET http://site.test/ HTTP/1.1", "A: 1\nB: 2"], "header"),
        (["GET http://site.test/ HTTP/1.1", "A: 1", " folded"], "header"),
        (["GET http://site.test/ HTTP/1.1", "Host : other.test"], "header"),
    ],
)
def test_a_doubtful_request_is_refused_with_its_cause(lines, cause):
    with pytest.raises(BadRequest, match=cause):
        parse_request(head(*lines))


@given(st.text("ab.:/@\\[]%#?0 \r\n", max_size=12), st.text("aH:\r\n \0\x85", max_size=12))
def test_whatever_is_forwarded_is_one_request(address, header):
    with suppress(BadRequest):
        forwarded = parse_request(head(f"GET http://a{address} HTTP/1.1", f"A:{header}")).head
        assert forwarded.index(b"\r\n\r\n") == len(forwarded) - 4
        assert forwarded.count(b"\n") == forwarded.count(b"\r") == forwarded.count(b"\r\n")
