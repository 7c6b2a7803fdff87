"""Decides when the visible headline is a better title than the page's tags."""

from unicodedata import category

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.outline import BREAK, Heading, lines_of, words_of
from fetcher.extraction.document.standing import is_text
from fetcher.extraction.fields.rules import Found
from fetcher.extraction.markup import Query
from fetcher.extraction.text import letters

_PARTS = Query("span small div p")


def better_headline(page: Evidence, title: Found) -> Found | None:
    """The <h1>, if the title is only its rewording for search engines and feeds."""
    is_decorated = category(title.value[0]) == "So"  # An emoji, to stand out in search results.
    if not (title.source == "html:title" or is_decorated or is_text(page)):
        return None
    headline = page.outline.headline
    if not headline or headline.element.tag != "h1" or headline.text == title.value:
        return None
    if page.site.resemble(headline.text) and not _is_described(page, headline):
        return None
    if title.value in lines_of(headline.element.text(BREAK)):
        return None  # The rest of the heading is a kicker, a date or a permalink symbol.
    if is_decorated:
        is_better = headline.key == letters(title.value)
    elif title.source == "html:title":
        is_better = _is_same_topic(headline.text, title.value)
    else:
        is_better = _beats_tag(page, headline, title.value)
    return Found(headline.text, "html:heading") if is_better else None


def _beats_tag(page: Evidence, headline: Heading, tag: str) -> bool:
    key = letters(tag)
    if _has_kicker(headline):
        return False
    if key in headline.key:  # What comes before the tag's words is a kicker too.
        return headline.key.startswith(key) and headline.key != key
    if _is_same_topic(headline.text, tag) or _is_described(page, headline):
        return True
    return len(words_of(headline.text)) > 2 and letters(page.title or "").startswith(headline.key)


def _has_kicker(headline: Heading) -> bool:
    """Whether the heading has several parts, such as a topic and a subtitle."""
    element = headline.element
    return len(lines_of(element.text(BREAK))) > 1 and bool(element.find(_PARTS, 1))


def _is_same_topic(headline: str, title: str) -> bool:
    words, titled = words_of(headline), words_of(title)
    return len(words) > 1 and len(words & titled) >= min(len(words), len(titled)) / 2 > 0


def _is_described(page: Evidence, headline: Heading) -> bool:
    """Whether structured data gives the headline as the name of the page's work."""
    graph = page.graph
    names = (graph.texts(work, key) for work in graph.works[:3] for key in ("headline", "name"))
    return any(letters(name[:1000]) == headline.key for each in names for name in each)
