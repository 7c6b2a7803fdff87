"""How a mock site answers. A route is a dict, and every key is optional.

status, headers    200 and none. A header's value may be a list. "{origin}" is filled in.
body               Text or bytes. In text, "{origin}" is filled in and "{pad}" is `pad` letters;
                   `encode` names its charset. Or `body_base64`, or `image` (see `make_image`).
compress           "gzip", "deflate", "br" or "zstd".
chunked            Send the body in chunks of this many bytes, with no Content-Length.
needs_cookie       Answer 403 unless the Cookie header holds this text.
delay, gate        Before answering, wait so many seconds, and for this threading.Event.
drip, drip_after   Seconds between the body's bytes, after the first `drip_after` of them.
drip_headers       Seconds between the bytes of the head.
endless            After the body, send filler for ever: True, or the bytes to repeat.
stall              After the body, send nothing more and stay connected.
bomb               Follow the body with this many spaces (True: 256 MB), and compress it all.
keep_alive         Wait for another request on the connection, in place of hanging up.
raw                Send these bytes in place of an HTTP response.
"""

import base64
import functools
import html
import itertools
import sys
import zlib

import brotli

from tests.support.images import make_image

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MEGABYTE = 1024 * 1024


def page(title="A page", image=None, *, head="", body="", **tags):
    """A page with Open Graph tags: `description=` is og:description, `twitter_site=` is
    twitter:site, and a name with a colon stays. Add other keys with `page() | {"delay": 1}`."""
    metas = "".join(
        f'<meta property="{_tag_name(name)}" content="{html.escape(str(value))}">'
        for name, value in {"title": title, "image": image, **tags}.items()
        if value is not None
    )
    return {
        "headers": {"Content-Type": "text/html; charset=utf-8"},
        "body": f"<!doctype html><html><head>{metas}{head}</head><body>{body}</body></html>",
    }


def image(width=1200, height=630, format="JPEG", **options):
    return {
        "headers": {"Content-Type": f"image/{format.lower()}"},
        "image": {"width": width, "height": height, "format": format.upper(), **options},
    }


def redirect(location, status=302):
    return {"status": status, "headers": {"Location": location}}


def pieces(route, origin):
    """The answer, as pairs of a pause in seconds (None: for ever) and the bytes that follow it."""
    if "raw" in route:
        return iter([(0, route["raw"])])
    body = _body(route, origin)
    head = _head(route, origin, len(body))
    if size := route.get("chunked"):
        parts = [body[at : at + size] for at in range(0, len(body), size)]
        body = b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in [*parts, b""])
    at_once = route.get("drip_after", 0) if "drip" in route else len(body)
    return itertools.chain(
        _drip(head, route["drip_headers"]) if "drip_headers" in route else [(0, head)],
        [(0, body[:at_once])] if body[:at_once] else [],
        _drip(body[at_once:], route.get("drip")),
        _tail(route),
    )


def _tag_name(name):
    if name.startswith(("og_", "twitter_", "article_")):
        return name.replace("_", ":", 1)
    return name if ":" in name else f"og:{name}"


def _head(route, origin, length):
    headers = dict(route.get("headers", {}))
    if encoding := _encoding(route):
        headers["Content-Encoding"] = encoding
    if route.get("chunked"):
        headers["Transfer-Encoding"] = "chunked"
    elif not (route.get("endless") or route.get("stall")):
        headers.setdefault("Content-Length", length)
    lines = [f"HTTP/1.1 {route.get('status', 200)} Mock"]
    lines += [] if route.get("keep_alive") else ["Connection: close"]
    for name, values in headers.items():
        lines += [f"{name}: {each}" for each in (values if isinstance(values, list) else [values])]
    return "\r\n".join([*lines, "", ""]).replace("{origin}", origin).encode()


def _body(route, origin):
    if "image" in route:
        body = make_image(**route["image"])
    elif "body_base64" in route:
        body = base64.b64decode(route["body_base64"])
    elif isinstance(body := route.get("body", ""), str):
        text = body.replace("{origin}", origin).replace("{pad}", "x" * route.get("pad", 0))
        body = text.encode(route.get("encode", "utf-8"))
    if encoding := _encoding(route):
        spaces = 256 * MEGABYTE if route.get("bomb") is True else route.get("bomb", 0)
        return compress(body, encoding, spaces)
    return body


def _encoding(route):
    return route.get("compress", "gzip" if route.get("bomb") else None)


@functools.lru_cache(maxsize=16)
def compress(body, encoding, spaces=0):
    if encoding == "br":
        packer = brotli.Compressor(quality=3)
        pack, finish = packer.process, packer.finish
    else:
        bits = {"gzip": 31, "deflate": 15}.get(encoding)
        packer = (
            zlib.compressobj(strategy=zlib.Z_RLE, wbits=bits) if bits else zstd.ZstdCompressor()
        )
        pack, finish = packer.compress, packer.flush
    filler = (b" " * min(MEGABYTE, spaces - at) for at in range(0, spaces, MEGABYTE))
    return b"".join(map(pack, itertools.chain([body], filler))) + finish()


def _drip(data, seconds):
    return ((seconds, data[at : at + 1]) for at in range(len(data)))


def _tail(route):
    if filler := route.get("endless"):
        return itertools.repeat((0, b" " * 16384 if filler is True else filler))
    return [(None, b"")] if route.get("stall") else []
