"""Recognises forum engines by their markup, and a thread among their pages."""

import re

from fetcher.extraction.addresses import parts_of
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.markup import Query

# Each is named in the generator tag, or by the class or id of <html> or <body>.
_ENGINES = re.compile(
    r"\b(?:(?P<discourse>discourse)|(?P<phpbb>phpbb)|(?P<xenforo>xenforo|xf$)"
    r"|(?P<vbulletin>vbulletin)|(?P<bbpress>bbpress)|(?P<invision>ipsapp|ipboard_body)"
    r"|(?P<mybb>mybb)|(?P<stackexchange>question-page)|(?P<vanilla>vanilla_discussion)"
    r"|(?P<nodebb>page-topic)|(?P<khoros>lia-body)|(?P<wpforo>wpft-post)|(?P<discuz>discuz)"
    r"|(?P<gainsight>twig_page-topic))",
    re.MULTILINE,
)
# These name themselves only by an id or a class further in.
_INNER_MARKS = {
    "flarum-loading": "flarum",
    "forumposts": "smf",
    "punviewtopic": "fluxbb",
    "brdmain": "fluxbb",
    "postbit_buttons": "mybb",
    "postprofile": "phpbb",
    "lemmy-site": "lemmy",
}
_INNER = Query(
    id="flarum-loading forumposts punviewtopic brdmain",
    class_="postbit_buttons postprofile lemmy-site",
)
_THREAD = re.compile(
    r"/(?:t|d|threads?|topics?|discussions?|questions|post|t[da]-p|m-p|qaq-p)/[^?]*\d|/topic/."
    r"|viewtopic|showthread|[?&;](?:topic|tid)=\d|/topic,\d|/\d{3,}-\w|/[Tt]hread|-t\d+\.html"
)
_THREAD_CLASSES = frozenset(
    "wpft-post twig_page-topic section-viewtopic forumtopicpage vanilla_discussion_index".split()
)
_FORUM_THREAD = re.compile(
    r"viewtopic\.php|showthread\.php|(?:forums?|community)\b.*/(?:threads?|topic)/[^/]"
)
_LATER_PAGE = re.compile(
    r"(?:/page[-/]?|/p(?=\d{1,3}/?$)|[?&;]page=)(?!1\b)[1-9]\d*(?![\w.-])"
    r"|[?&;]st(?:art)?=[1-9]|topic[=,]\d+\.[1-9]|/thread-\d+-(?!1-)\d+-\d"
)


def engine_of(page: Evidence) -> str | None:
    """The name of the forum engine that made the page, such as "phpbb"."""
    if match := _ENGINES.search(_outer_marks(page)):
        return match.lastgroup
    for element in page.root.find(_INNER, 3):
        attributes = element.attributes
        names = f"{attributes.get('id')} {attributes.get('class')}".split()
        if engine := next(filter(None, map(_INNER_MARKS.get, names)), None):
            return engine
    return None


def is_thread(page: Evidence) -> bool:
    """Whether the page is a thread, and not a forum's index or a member's page."""
    _, host, path, query = page.address
    if _THREAD.search(path + query) and (_FORUM_THREAD.search(host + path) or engine_of(page)):
        return True
    return not page.body_names.isdisjoint(_THREAD_CLASSES)


def is_later_page(page: Evidence) -> bool:
    """Whether the page continues a thread, so that it starts with a reply."""
    canonical = (page.absolute(link.get("href")) for link in page.linked("canonical")[:1])
    addresses = (page.address, *map(parts_of, filter(None, canonical)))
    return any(_LATER_PAGE.search(each.path + each.query) for each in addresses)


def _outer_marks(page: Evidence) -> str:
    generators = (name[:100] for name in page.metas("generator")[:5])
    root = page.root.attributes
    marks = (*generators, root.get("id") or "", (root.get("class") or "")[:300], *page.body_names)
    return "\n".join(marks).lower()
