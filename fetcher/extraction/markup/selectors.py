"""Simple selectors that work under both parsers: `.post a@title`.

A selector is a row of tags, `.classes` and `#ids`, each within the one before. It gives an
element's text or, after `@`, one of its attributes.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from fetcher.extraction.markup.element import Element, Query

_MOST_MATCHES = 5
_ATTRIBUTES = {"#": "id", ".": "class"}


def selected(root: Element, steps: str) -> list[Element]:
    """The first few elements that match, in document order."""
    elements = [root]
    for step in steps.split():
        found = (each for above in elements for each in _within(above, step))
        elements = list(islice(found, _MOST_MATCHES))
    return elements


def selected_values(root: Element, selector: str) -> Iterator[str]:
    steps, _, attribute = selector.partition("@")
    for element in selected(root, steps):
        yield (element.attributes.get(attribute) or "") if attribute else element.text(" ")


def _within(above: Element, step: str) -> Iterator[Element]:
    attribute = _ATTRIBUTES.get(step[0])
    for element in above.find(_query(step)):  # It also finds longer names.
        if not attribute or step[1:] in (element.attributes.get(attribute) or "").split():
            yield element


@lru_cache(maxsize=256)
def _query(step: str) -> Query:
    attribute = _ATTRIBUTES.get(step[0])
    return Query(**{attribute: step[1:]}) if attribute else Query(step.lower())
