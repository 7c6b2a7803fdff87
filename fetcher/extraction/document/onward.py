"""Where a page sends its reader by itself: by a refresh, or by a plain script."""

import re

from fetcher.extraction import markup
from fetcher.extraction.addresses import parts_of
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.markup import Query

IMMEDIATE_SECONDS = 2  # Any page's refresh is followed if it comes sooner than this,
DELAYED_SECONDS = 10  # and a stub's if it comes sooner than this.

_STUB_TEXT = 400
_FALLBACK_TEXT = 100
_STUB_BYTES = 32 * 1024
_NOTICE = re.compile(r"(?:redirect(?:ing)?|(?:(?:this )?page (?:has )?)?moved)\W{0,3}", re.I)
_REFRESH = re.compile(
    r"\s*+(?P<seconds>\d{1,9}+|(?=\.))(?:\.\d*+)?(?:\s*+[;,]|\s)\s*+(?:url\s*+=\s*+)?"
    r"""(?:'([^']*)|"([^"]*)|(.*))""",
    re.IGNORECASE | re.DOTALL,
)

_SCRIPTS = Query("script body")
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_STRING_OR_COMMENT = re.compile(
    r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`$\\]*+`)|(?://|<!--).*|/\*[\s\S]*?\*/"""
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")
# The patterns below read code in which each string is replaced by its number, as in "0".
_MOVE = re.compile(
    r"(?<![\w.$])(?<!var )(?<!let )(?<!const )(?:(?:window|document|top|self|parent)\.){0,2}"
    r"location(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()\s*(?:\"(\d+)\"|([A-Za-z_$][\w$]*))"
    r"(?:\s*\+\s*(?:window\.)?location\.hash)?\s*(?:[;,)}]|$|\n(?!\s*[+.]))"
)
_CALLBACK = re.compile(
    r"(?:setTimeout\s*\(|onload\s*=|(?:window|document)\.addEventListener\s*\(\s*\"(\d+)\"\s*,)"
    r"\s*(?:function\s*\(\s*\w*\s*\)|\(\s*\w*\s*\)\s*=>)"
)
_DELAY = re.compile(r",\s*(\d{1,9})\s*\)")
_CONDITION = re.compile(r"\b(?:if|switch|for|while|catch|function|cookie)\b|=>|\?|&&|\|\|")


def destination(
    page: Evidence, html: bytes, header: str, parser: str, *, is_wall: bool
) -> str | None:
    """The address that a browser would move on to at once, or shortly if the page is a stub."""
    if is_wall:  # An error page that later moves on to the home page stays an error.
        return refresh_url(page, header, IMMEDIATE_SECONDS)
    if url := refresh_url(page, header):
        return url
    if len(html) < _STUB_BYTES and b"location" in html and _is_stub(page):
        return _scripted_url(page, html, parser)
    return None


def refresh_url(page: Evidence, header: str, within: int = DELAYED_SECONDS) -> str | None:
    """The target of a redirect by Refresh header or meta tag, if there is one."""
    for content, is_fallback in [(header, False), *page.refreshes[:5]]:
        match = _REFRESH.match(content)
        url = page.absolute(match[2] or match[3] or match[4]) if match else None
        if not match or not url or url == page.url:
            continue
        seconds = int(match["seconds"] or 0)
        if seconds >= within or (seconds >= IMMEDIATE_SECONDS and not _is_stub(page)):
            continue
        # In <noscript>, a same-site refresh leads to an "enable JavaScript" page.
        if not is_fallback or (
            parts_of(url).host != page.address.host and page.says_less_than(_FALLBACK_TEXT)
        ):
            return url
    return None


def _is_stub(page: Evidence) -> bool:
    """Whether the page has nothing of its own to show."""
    is_notice = any(map(_NOTICE.fullmatch, page.metas("og:title")[:1]))
    return (is_notice or not page.describes_itself) and page.says_less_than(_STUB_TEXT)


def _scripted_url(page: Evidence, html: bytes, parser: str) -> str | None:
    root, _ = markup.parse(html, parser)  # The evidence's own tree has lost its scripts.
    for element in root.find(_SCRIPTS, 20):
        attributes = element.attributes
        if (attributes.get("type") or "").lower() not in _SCRIPT_TYPES:
            continue
        script = element.text() if element.tag == "script" else attributes.get("onload") or ""
        if (url := page.absolute(_fixed_target(script))) and url != page.url:
            return url
    return None


def _fixed_target(script: str) -> str | None:
    """The address that a script always goes to. It is read, never run, so any doubt gives None."""
    code, strings = _split(script)
    move = _MOVE.search(code)
    if not move or not _always_runs_soon(code, strings):
        return None
    number = move[1]
    if name := move[2]:
        values = re.findall(rf'(?<![\w.$]){re.escape(name)}\s*\+?=\s*(?:"(\d+)"\s*[;,\n])?', code)
        number = values[0] if len(values) == 1 else None
    return strings.get(number) if number else None


def _split(script: str) -> tuple[str, dict[str, str]]:
    """The code without comments and with numbered strings, and the strings by number."""
    strings: dict[str, str] = {}

    def numbered(token: re.Match[str]) -> str:
        if not token[1]:
            return ""
        strings[str(len(strings))] = _ESCAPE.sub(_character, token[1][1:-1])
        return f'"{len(strings) - 1}"'

    return _STRING_OR_COMMENT.sub(numbered, script), strings


def _character(escape: re.Match[str]) -> str:
    return escape[3] or chr(int(escape[1] or escape[2], 16))


def _always_runs_soon(code: str, strings: dict[str, str]) -> bool:
    events = {strings.get(number) for number in _CALLBACK.findall(code) if number}
    return (
        events <= {"load", "DOMContentLoaded"}
        and all(int(delay) < DELAYED_SECONDS * 1000 for delay in _DELAY.findall(code))
        and not _CONDITION.search(_CALLBACK.sub("", code))
    )
