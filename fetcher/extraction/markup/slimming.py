"""Empties long code, drawings, menus and comments. No rule reads them, and they are half a page.

This only saves time, so it leaves alone whatever might be something else: a short span, which may
be markup quoted in a title, and any span that holds metadata or does not end as it began.
"""

import re

_SHORTEST = 800
_MOST_SPANS = 300
_MOST_NESTED = 200
_START = re.compile(
    rb"<(?:s(?:cript(?![^<]{0,800}+</script)|tyle|vg|elect)[\s>]|nav[\s>]|aside[\s>]|footer[\s>]"
    rb"|ul [^<>]{0,200}?(?:menu|nav)|ol [^<>]{0,200}?comment-?list)"
)
_CODE = (b"script", b"style")
_EDGES = {  # A span's own tags, and those that give it away as content.
    name: re.compile(rb"<(?:/%b|%b|h1|meta|main|script|style)" % (name, name))
    for name in (*_CODE, b"svg", b"select", b"nav", b"aside", b"footer", b"ul", b"ol")
}
_MAY_HOLD_BYLINE = (b"footer", b"ul")
_BYLINE_MARKS = (b"author", b"autor", b"<time")


def slimmed(html: bytes) -> bytes:
    kept: list[bytes] = []
    done = position = 0
    for _ in range(_MOST_SPANS):
        if not (start := _START.search(html, position)):
            break
        name = start[0].split()[0].strip(b"<>")
        position, is_closed = _end_of(html, name, start.end())
        is_long = is_closed and position - start.end() > _SHORTEST
        if is_long and _is_dispensable(html, name, start.end(), position):
            kept += (html[done : start.start()], b"<%b>" % name)
            done = position
    return b"".join((*kept, html[done:]))


def _end_of(html: bytes, name: bytes, position: int) -> tuple[int, bool]:
    """Where the search for a span's end stopped, and whether that is its end."""
    depth = 1
    for _ in range(_MOST_NESTED):
        if not (edge := _EDGES[name].search(html, position)):
            return len(html), False
        tag, position = edge[0][1:], edge.end()
        if tag == name and name not in _CODE:
            depth += 1
        elif not tag.startswith(b"/") or not (depth := depth - 1):
            return edge.start(), depth == 0
    return position, False


def _is_dispensable(html: bytes, name: bytes, start: int, end: int) -> bool:
    if name in _CODE:
        return b"ld+json" not in html[start : start + 300].lower()
    span = html[start:end]
    if name in _MAY_HOLD_BYLINE and any(mark in span for mark in _BYLINE_MARKS):
        return False
    return span.count(b"<!--") == span.count(b"-->")
