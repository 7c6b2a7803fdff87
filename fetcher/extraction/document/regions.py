"""Tells the content of a page from what surrounds it."""

import re
from collections.abc import Iterator

from fetcher.extraction.markup import Element, Query

_ASIDE_TAGS = frozenset({"nav", "aside", "dialog"})
_ASIDE = re.compile(
    r"(?:comments?(?:list)?|kommentare?|related|recommended|sidebar|navbar|cookies?|consent|"
    r"newsletter|popup|modal|breadcrumbs?)(?![a-z])"
)
# Ignore classes such as "has-sidebar", which content wrappers often carry.
_STATE = re.compile(r"(?<![a-z])(?:has|with|no|non|without|tag|category|layout|is|and)[-_]\S*")
_CONTENT_TAGS = frozenset({"html", "body", "main"})
_HEADLINE = Query("h1 main")
_MAX_DEPTH = 40


def ancestors(element: Element) -> Iterator[Element]:
    above = element.parent
    for _ in range(_MAX_DEPTH):
        if above is None:
            return
        yield above
        above = above.parent


def label_of(element: Element) -> str:
    """An element's class and id in lower case, which hint at its purpose."""
    attributes = element.attributes
    return f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:300].lower()


class Regions:
    """Finds asides. Caches its results, because candidates share most of their ancestors."""

    def __init__(self) -> None:
        self._verdicts: dict[int, bool] = {}

    def is_aside(self, element: Element | None, depth: int = _MAX_DEPTH) -> bool:
        """Whether the element lies in navigation, comments, a sidebar or the like."""
        if element is None or not depth:
            return False
        identity = element.identity
        verdict = self._verdicts.get(identity)
        if verdict is None:
            verdict = element.tag not in _CONTENT_TAGS and (
                _is_marked_aside(element) or self.is_aside(element.parent, depth - 1)
            )
            self._verdicts[identity] = verdict
        return verdict


def _is_marked_aside(element: Element) -> bool:
    label = label_of(element)
    is_named = _ASIDE.search(label) and _ASIDE.search(_STATE.sub("", label))
    if not (is_named or element.tag in _ASIDE_TAGS):
        return False
    return not element.find(_HEADLINE, 1)
