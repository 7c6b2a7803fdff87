"""Strips long scripts, styles, SVG, menus, comment lists and all after the main content.

No rule reads them, and they are more than half of a page. This is only an optimisation, so it keeps
anything doubtful: a short span, which may be markup quoted in a title, and any span that holds
metadata or is not properly closed.
"""

import re

_SHORTEST = 800
_MOST_SPANS = 300
_MOST_NESTED = 200
_COMMENT_REACH = 300
_START = re.compile(
    rb"<(?:s(?:cript(?![^<]{0,800}+</script)|tyle|vg|elect)[\s>]|nav[\s>]|aside[\s>]|footer[\s>]"
    rb"|ul[\s>](?=[^<]{0,400}+<li[^<]{0,500}+<a\s|[^<>]{0,200}?menu)"
    rb"|ol [^<>]{0,200}?comment-?list|/main>)"
)
_CODE = (b"script", b"style")
_EDGES = {  # A span's own tags, and tags that show that it holds content.
    name: re.compile(rb"<(?:/%b|%b|h1|meta|main|script|style)" % (name, name))
    for name in (*_CODE, b"svg", b"select", b"nav", b"aside", b"footer", b"ul", b"ol")
}
_METADATA = re.compile(rb"<(?:h1|meta|main|title|link [^<>]{0,200}icon|script[^<>]{0,200}ld\+json)")
_MENU = re.compile(rb"menu|nav")
_AUTHOR = re.compile(rb"auth?or")


def slimmed(html: bytes) -> bytes:
    kept: list[bytes] = []
    done = position = 0
    for _ in range(_MOST_SPANS):
        if not (start := _START.search(html, position)):
            break
        name, inside = start[0].split()[0].strip(b"<>"), start.end()
        if name == b"/main":
            if _is_end_of_content(html, inside):
                return b"".join((*kept, html[done:inside]))
            position = inside
            continue
        position, is_closed = _end_of(html, name, inside)
        is_long = is_closed and position - inside > _SHORTEST
        if is_long and _is_dispensable(html, name, inside, position):
            kept += (html[done : start.start()], b"<%b>" % name)
            done = position
    return b"".join((*kept, html[done:]))


def _is_end_of_content(html: bytes, position: int) -> bool:
    if len(html) - position <= _SHORTEST or _METADATA.search(html, position):
        return False
    return html.rfind(b"<h1", 0, position) > 0 and not _is_in_comment(html, position)


def _end_of(html: bytes, name: bytes, position: int) -> tuple[int, bool]:
    """Search for a span's closing tag. Returns where the search stopped, and if it was found."""
    depth = 1
    for _ in range(_MOST_NESTED):
        position = html.find(b"<", position)  # Crosses code many times faster than a pattern.
        if position < 0 or not (edge := _EDGES[name].search(html, position)):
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
    if name in (b"footer", b"ul") and _may_be_content(html, name, start, end):
        return False
    return not (_is_in_comment(html, start) or _is_in_comment(html, end))


def _may_be_content(html: bytes, name: bytes, start: int, end: int) -> bool:
    """Whether a footer may hold the article's date, a list its images, or either its byline."""
    if name == b"ul" and _MENU.search(html, start, html.find(b">", start - 1, end)):
        return False
    mark = b"<time" if name == b"footer" else b"<img"
    return html.find(mark, start, end) > 0 or _AUTHOR.search(html, start, end) is not None


def _is_in_comment(html: bytes, position: int) -> bool:
    opening = html.rfind(b"<!--", max(position - _COMMENT_REACH, 0), position)
    return opening >= 0 and html.find(b"-->", opening, position) < 0
