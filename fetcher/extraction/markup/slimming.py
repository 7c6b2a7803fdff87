"""Empties long code, drawings and menus. No rule reads them, and they are half of most pages.

This only saves time, so it leaves alone whatever might be something else: a short span, which may
be markup quoted in a title, and any span that holds metadata or does not end as it began.
"""

import re

_SHORTEST = 1_500
_MOST_SPANS = 300
_START = re.compile(rb"<(s(?:cript|tyle|vg|elect)|nav|aside)[\s>]")
_NEEDED = re.compile(rb"<(?:h1|meta|main|script|style)")


def slimmed(html: bytes) -> bytes:
    kept: list[bytes] = []
    done = position = 0
    for _ in range(_MOST_SPANS):
        start = _START.search(html, position)
        if not start or (end := html.find(b"</" + start[1], start.end())) < 0:
            break
        if end - start.end() > _SHORTEST and _is_dispensable(html[start.end() : end], start[1]):
            kept += (html[done : start.start()], b"<%b>" % start[1])
            done = end
        position = end
    return b"".join((*kept, html[done:]))


def _is_dispensable(span: bytes, name: bytes) -> bool:
    if _NEEDED.search(span):
        return False
    if name in (b"script", b"style"):
        return b"ld+json" not in span[:300].lower()
    return b"<" + name not in span and span.count(b"<!--") == span.count(b"-->")
