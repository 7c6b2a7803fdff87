"""Fuzzes the proxy's request parser. docs/security.md says how to run it."""

import re
import sys

import atheris

with atheris.instrument_imports(include=["fetcher", "ada_url"]):
    from fetcher import urls
    from fetcher.proxy.request import BadRequest, parse_request

ONE_REQUEST = re.compile(rb"(GET|HEAD) /[!-~]* HTTP/1\.1\r\nHost: [!-~]+\r\n([^\r\n\0]+\r\n)+\r\n")
# Regular expressions give the fuzzer no trail to follow, so it starts from inside a request.
FRAMES = [
    b"%b",
    b"CONNECT %b HTTP/1.1\r\n\r\n",
    b"CONNECT %b:443 HTTP/1.1\r\n\r\n",
    b"GET http://%b HTTP/1.1\r\n\r\n",
    b"GET http://site.test/ HTTP/1.1\r\n%b\r\n\r\n",
]


def check(data):
    for frame in FRAMES:
        try:
            request = parse_request(frame % data)
        except BadRequest:
            continue
        assert 0 <= request.port <= 65535
        assert urls.parse(f"http://{request.host}/").hostname == request.host
        if request.head:
            assert ONE_REQUEST.fullmatch(request.head)
            assert request.head.lower().count(b"\r\nhost:") == 1


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
