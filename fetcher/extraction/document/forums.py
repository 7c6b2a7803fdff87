"""Recognises forum engines by their markup, and a thread among their pages."""

import re

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.regions import label_of

# Each is named in the generator tag, or by the class or id of <html> or <body>.
_ENGINES = re.compile(
    r"\b(?:(?P<discourse>discourse)|(?P<phpbb>phpbb)|(?P<xenforo>xenforo|xf$)"
    r"|(?P<vbulletin>vbulletin)|(?P<bbpress>bbpress)|(?P<invision>ipsapp)|(?P<mybb>mybb)"
    r"|(?P<stackexchange>question-page)|(?P<vanilla>vanilla_discussion)|(?P<nodebb>page-topic))",
    re.MULTILINE,
)
_THREAD = re.compile(
    r"/(?:t|d|threads?|topics?|discussions?|questions)/[^?]*\d|/topic/.|viewtopic|showthread"
    r"|[?&]topic=\d|/\d{3,}-\w|/thread-\d"
)
_FORUM_THREAD = re.compile(
    r"viewtopic\.php|showthread\.php|(?:forums?|community)\b.*/(?:threads?|topic)/[^/]"
)


def engine_of(page: Evidence) -> str | None:
    """The name of the forum engine that made the page, such as "phpbb"."""
    marks = [name[:100].lower() for name in page.metas("generator")[:5]]
    marks += map(label_of, (page.root, *page.root.children()[-1:]))
    match = _ENGINES.search("\n".join(marks))
    return match.lastgroup if match else None


def is_thread(page: Evidence) -> bool:
    """Whether the page is a thread, and not a forum's index or a member's page."""
    _, host, path, query = page.address
    if not _THREAD.search(path + query) and "/thread" not in path:
        return False
    return bool(engine_of(page) or _FORUM_THREAD.search(host + path))
